data {
  int N;
  vector[N] y;
}
transformed data {
  real centre = mean(y);
  real squares = dot_self(y - centre);
}
parameters {
  real<offset=1e9> mu;
  real<lower=0, upper=10> sigma;
}
model {
  mu ~ normal(1e9, 1000);
  target += -N * log(sigma) - (squares + N * square(mu - centre)) / (2 * square(sigma));
}
