// The table of rules.def, as trees.
#pragma once

#include "weir/graph/node.h"

namespace weir {

struct RuleTerm {
  enum class Kind : uint8_t { Operation, Letter, Number };
  static constexpr unsigned maxLetters = 3;

  Kind kind = Kind::Operation;
  Op op = Op::Generic;
  unsigned letter = 0;
  double number = 0;
  std::vector<RuleTerm> operands = {};
};

struct Rule {
  const char *text;
  RuleTerm pattern, result;
};

/// The rules whose pattern is such an operation.
ArrayRef<Rule> rulesFor(Op op);

} // namespace weir
