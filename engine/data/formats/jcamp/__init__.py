"""JCAMP-DX spectra, as McDonald and Wilks (1988) specify them."""
