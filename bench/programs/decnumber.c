// Computes roots, logarithms and powers to 60 decimal digits with libdecnumber.
// SOURCES: {gcc}/libdecnumber/decNumber.c {gcc}/libdecnumber/decContext.c
// FLAGS: -I{gcc}/libdecnumber -I{cache}/generated
#define DECNUMDIGITS 60
#include <decNumber.h>
#include <stdio.h>

int main(void) {
  decContext context;
  decContextDefault(&context, DEC_INIT_DECIMAL128);
  context.digits = DECNUMDIGITS;
  decNumber sum, x, root, logarithm, power;
  decNumberZero(&sum);
  for (int i = 2; i < 250; i++) {
    decNumberFromInt32(&x, i);
    decNumberSquareRoot(&root, &x, &context);
    decNumberLn(&logarithm, &root, &context);
    decNumberExp(&power, &logarithm, &context);
    decNumberDivide(&power, &power, &x, &context);
    decNumberFMA(&sum, &power, &logarithm, &sum, &context);
  }
  char text[DECNUMDIGITS + 14];
  puts(decNumberToString(&sum, text));
  return 0;
}
