"""From a study file to raw tables: problems, prompts, replies, test outcomes and parses."""
