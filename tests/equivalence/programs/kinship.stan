data {
  int N;
  matrix[N, N] A;
  vector[N] y;
}
transformed data {
  matrix[N, N] L = cholesky_decompose(A);
}
parameters {
  real mu;
  real<lower=0> tau;
  vector[N] u;
}
model {
  mu ~ normal(0, 1000);
  tau ~ gamma(1, 1);
  u ~ multi_normal_cholesky(rep_vector(0, N), L / sqrt(tau));
  y ~ normal(mu + u, 0.5);
}
