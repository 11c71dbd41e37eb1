"""This package's text for people."""

from circle_hub_contracts import JsonObject, Language, Messages, Problem

MESSAGES = Messages("circle_hub")


def problem_json(problem: Problem, language: Language) -> JsonObject:
    message, fix = problem.message.to(language), problem.fix.to(language)
    return {"code": problem.code, "message": message, "fix": fix, "at": problem.at}
