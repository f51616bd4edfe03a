"""Growing a network neuron by neuron, each where the data needs it most."""
