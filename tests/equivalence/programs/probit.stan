data {
  int N;
  vector[N] x;
  array[N] int y;
}
parameters {
  real a;
}
model {
  a ~ std_normal();
  target += std_normal_lcdf((2 * to_vector(y) - 1) .* (a + x));
}
