<?xml version="1.0" encoding="UTF-8"?>
<commands>
  <scope name="config">
    <menu name="slb">
      <item name="timeout" help="Set the idle timeout">
        <arguments><arg name="seconds" type="U16" limit="1-3600" optional="NO"/></arguments>
      </item>
      <item name="keepalive" help="Probe idle connections">
        <arguments><arg name="state" type="STRING" limit="on|off" optional="NO"/></arguments>
      </item>
    </menu>
    <menu name="no">
      <menu name="slb"><item name="timeout" help="Restore the default idle timeout"/></menu>
    </menu>
    <menu name="show">
      <menu name="slb"><item name="timeout" help="Show the idle timeout"/></menu>
    </menu>
  </scope>
</commands>
