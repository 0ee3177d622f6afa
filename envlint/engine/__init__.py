"""Rules over facts give findings; findings give verdicts; many runs go in parallel."""
