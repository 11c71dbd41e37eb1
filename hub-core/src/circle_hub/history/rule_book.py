"""The rules that `check` applies: the pack's, its extensions' and the house rules."""

from difflib import get_close_matches

from circle_hub_contracts import HouseRule, JsonObject, Language, Rule

from ..access import Caller, Offers
from ..checks import rules_for, rules_in_force
from ..packs import PackVersion
from ..runs import TargetReader
from ..wiring import wired
from ..wording import MESSAGES
from .file_checks import FileChecks


@wired
class RuleBook:
    offers: Offers
    reader: TargetReader
    file_checks: FileChecks

    def rules(self, caller: Caller, settings: JsonObject) -> list[JsonObject]:
        """Every rule, as configured by the team's defaults and the parameters in `settings`."""
        offer = self.offers.named(caller.user, self.file_checks.check_task(caller))
        parameters = self.reader.parameters(offer, rules_for(offer.task, settings))
        in_force = rules_in_force(parameters, offer.pack.manifest)
        packs = (offer.pack, *(each for each in offer.extensions if isinstance(each, PackVersion)))
        declared = [
            _declared(rule, in_force.pop(rule.code, None), caller.language)
            for pack in packs
            for rule in pack.manifest.rules
        ]
        return [*declared, *(_of_the_house(each, caller.language) for each in in_force.values())]

    def rule(self, caller: Caller, settings: JsonObject, code: str) -> JsonObject:
        """One rule by its code. The code's prefix may be left out."""
        rules = {str(each["code"]): each for each in self.rules(caller, settings)}
        names = {each.lower().partition(".")[2]: each for each in reversed(rules)}
        wanted = code.strip()
        if found := rules.get(wanted) or rules.get(names.get(wanted.lower(), "")):
            return found
        nearest = get_close_matches(wanted[:80].rpartition(".")[2], names, n=1, cutoff=0)
        raise MESSAGES.error(
            "rule_unknown", code=wanted[:80], nearest=names[nearest[0]] if nearest else "-"
        )


def _declared(rule: Rule, setting: HouseRule | None, language: Language) -> JsonObject:
    setting = setting or HouseRule(id="unchanged", severity=rule.severity)
    return {
        "code": rule.code,
        "title": rule.title.to(language),
        **setting.model_dump(
            mode="json", include={"severity", "enabled", "when"}, exclude_none=True
        ),
        "lead": rule.gives_leads,
        "explanation": rule.explanation.to(language),
        "examples": [each.model_dump(mode="json", exclude_defaults=True) for each in rule.examples],
    }


def _of_the_house(rule: HouseRule, language: Language) -> JsonObject:
    return {
        "code": rule.code,
        "title": rule.message or f"{rule.field}: {', '.join(rule.checks)}",
        **rule.model_dump(mode="json", include={"severity", "enabled", "when"}, exclude_none=True),
        "lead": False,
        "explanation": MESSAGES.say(language, "rule_of_the_house"),
        "examples": [],
        "definition": rule.model_dump(mode="json", include={"field", *rule.checks}),
    }
