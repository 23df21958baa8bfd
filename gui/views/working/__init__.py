"""The Working tab: worked steps, the neuron and the cost."""
