"""Distribution families, and the models that are composed of them."""
