// What the analyses know about a node, in words.
#pragma once

#include "weir/analysis/frequency.h"
#include "weir/view/notation.h"

namespace weir {

class FactWriter {
public:
  FactWriter(const Graph &graph, Notation &notation);

  SmallVector<std::string, 4> factsOf(Value id);

private:
  void addIntegerFacts(Value id, SmallVectorImpl<std::string> &facts);
  void addPointerFacts(Value id, SmallVectorImpl<std::string> &facts);

  const Graph &graph;
  Notation &notation;
  Frequencies frequencies{graph};

  llvm::DenseMap<Value, SmallVector<llvm::StringRef, 1>> variables;
};

} // namespace weir
