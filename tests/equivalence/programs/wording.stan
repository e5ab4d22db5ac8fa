data {
  int N;
  vector[N] y;
  real highest;    // inf, or a bound that BUGS does not have
  int first;       // 1, or 2 to leave a residual unset
}
parameters {
  vector[2] z;
}
transformed parameters {
  vector[2] b = 2 * z;    // and not b = sort_asc(2 * z)
}
model {
  z ~ std_normal();
  y ~ normal(b[1] + b[2], 1);
  target += log(z[1] < highest);
}
generated quantities {
  vector[N] residual;
  for (i in first:N) {
    residual[i] = y[i] - b[1] - b[2];
  }
}
