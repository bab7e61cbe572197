//! Plans of states of our own making, with the real google, azurerm and kubernetes providers.
