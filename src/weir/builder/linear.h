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

private:
  __extension__ using Number = __int128;
  struct Sum {
    SmallVector<std::pair<Value, Number>, 4> terms; ///< Ordered by value.
    Number constant = 0;

    void add(Value value, Number factor);
    void add(const Sum &other, Number factor);
    Number factorOf(Value value) const;
  };
  /// In which arithmetic a value is read.
  enum class Reading : uint8_t { Wrapping, Unsigned, Signed };

  /// In wrapping arithmetic. Pointers count as their addresses.
  bool provesEqual(Value a, Value b);
  Sum sumOf(Value value, unsigned depth = 0);
  std::optional<Sum> expand(Value value, unsigned depth);
  Number numberOf(const APInt &value) const {
    return reading == Reading::Unsigned ? Number(value.getZExtValue()) : value.getSExtValue();
  }
  bool holds(const Sum &goal, unsigned depth);
  bool holdsByRanges(const Sum &goal);
  bool holdsByFacts(const Sum &goal, unsigned depth);
  bool holdsByCases(const Sum &goal, unsigned depth);
  bool start(Reading wanted, Value sample);

  Builder &builder;
  const Draft &draft;
  Facts &facts;
  Reading reading = Reading::Wrapping;
  unsigned width = 0;
  int fuel = 0;
};

} // namespace weir
