// Proves linear relations between values from the builder's facts. A goal `sum >= 0` is reduced by
// subtracting facts of the same form until ranges decide it; a select or a merge's port is split into its cases.
#pragma once

#include "weir/builder/builder.h"

namespace weir {

class LinearProver {
public:
  explicit LinearProver(Builder &builder) : builder(builder), draft(builder.draft), facts(builder.facts) {}

  std::optional<bool> decide(Predicate predicate, Value a, Value b);
  bool proves(Predicate predicate, Value a, Value b);
  /// Whether a value is what a tie says.
  bool proves(Value value, const Facts::Tie &tie);
  /// Whether a sum or difference stays within its type.
  bool provesNoOverflow(Op op, bool isSigned, Value a, Value b);

private:
  __extension__ using Number = __int128;
  /// How a value's bits are read as a number. Pointers count as their addresses.
  enum class Reading : uint8_t { Wrapping, Unsigned, Signed };
  using Term = std::pair<Value, Reading>;
  struct Sum {
    SmallVector<std::pair<Term, Number>, 4> terms; ///< In order.
    Number constant = 0;

    void add(Term term, Number factor);
    void add(const Sum &other, Number factor);
    bool mentions(Value value) const;
    bool hasSmallFactors() const;
  };

  unsigned widthOf(Value value) const;
  llvm::ConstantRange rangeOf(Value value);
  Sum sumOf(Value value, Reading reading, unsigned depth);
  Sum sumOf(const Facts::Tie &tie, Value value, Reading reading, unsigned depth);
  std::optional<Sum> expand(Value value, Reading reading, unsigned depth);
  std::optional<Sum> expandAddress(Value gep, Reading reading, unsigned depth);
  bool fits(const Sum &sum, Reading reading, unsigned bits, unsigned depth);

  bool isZero(const Sum &goal, unsigned bits);
  bool isNonNegative(const Sum &goal, unsigned depth);
  bool holdsByRanges(const Sum &goal);
  bool holdsByFacts(const Sum &goal, unsigned depth);
  bool holdsByCases(const Sum &goal, unsigned depth, llvm::function_ref<bool(const Sum &)> holds);
  bool start(Value sample);
  bool spend();

  Builder &builder;
  const Draft &draft;
  Facts &facts;
  int fuel = 0;
  /// Those that have been asked for in the case at hand.
  SmallVector<std::pair<Value, llvm::ConstantRange>, 4> ranges;
};

} // namespace weir
