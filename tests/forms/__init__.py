"""Seeded runs, written from the rules' descriptions alone: faults, and sound look-alikes."""

from . import agents, answers, prompts, rewards

FORMS = [*rewards.FORMS, *answers.FORMS, *prompts.FORMS, *agents.FORMS]
