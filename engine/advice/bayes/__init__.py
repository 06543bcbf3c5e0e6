"""The linear-Gaussian core. Its modules share this notation.

X, y   a study's rows and outcome, centred. Centring stands for an intercept with a flat prior, and leaves
       dof = n − 1. Subscript 0 is the target, and 1 a source or a cluster of sources.
D, U   the eigenvalues and eigenvectors of the Gram matrix: XXᵀ = U D Uᵀ
τ, λ   a study's scale and penalty: β ~ N(0, τ²I) and noise ~ N(0, τ²λI), so that y ~ N(0, τ²(XXᵀ + λI))
ρ      the correlation of β₀ and β₁: β₁ = τ₁g and β₀ = τ₀(ρg + √(1−ρ²)d), for standard normal g and d
c      the noise slope: where a source measured a target sample again, ε₀/τ₀ = c·ε₁/τ₁ + noise of variance λ₀
P      the precision of all outcomes, with the intercepts projected out
E_J    the indicator columns of the rows J of one held-out sample. Its *products* are [y E_J]ᵀ P [y E_J].
"""
