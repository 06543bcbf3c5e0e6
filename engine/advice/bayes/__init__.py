"""The linear-Gaussian core. Its modules share this notation.

Q      an orthonormal basis of a study's q unpenalised columns: its intercept and any covariates
X, y   its rows and outcome, less their fit on Q. That stands for a flat prior on Q's coefficients, and leaves
       dof = n − q. Subscript 0 is the target, and 1 a source or a cluster of sources.
D, U   the eigenvalues and eigenvectors of the Gram matrix: XXᵀ = U D Uᵀ
τ, λ   a study's scale and penalty: β ~ N(0, τ²I) and noise ~ N(0, τ²λI), so that y ~ N(0, τ²(XXᵀ + λI))
ρ      the correlation of β₀ and β₁: β₁ = τ₁g and β₀ = τ₀(ρg + √(1−ρ²)d), for standard normal g and d
c      the noise slope: where a source measured a target sample again, ε₀/τ₀ = c·ε₁/τ₁ + noise of variance λ₀
P      the precision of all outcomes, with each study's Q projected out
E_J    the indicator columns of the rows J of one held-out sample. Its *products* are [y E_J]ᵀ P [y E_J].

A sample may have several rows in a study, so arrays give each sample a few *slots*, of which some may be empty.
"""
