string name
float64 value  # in the unit that ends the name; a probability has none
