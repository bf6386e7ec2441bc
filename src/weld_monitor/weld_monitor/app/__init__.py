"""Puts the parts together: the registry, the recipe, the graph, replay and teaching."""
