- id: circle-hub-check
  name: Check test cases
  description: What code finds in changed files of test cases. It calls no model.
  entry: circle-hub check
  language: system
  files: (?i)\.(xlsx|xls|ods|xmind|km|feature)$
  require_serial: true
