#include "weir/view/facts.h"

#include "weir/analysis/bits.h"
#include "weir/analysis/pointers.h"
#include "weir/analysis/predicates.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/FormatVariadic.h>

namespace weir {

static constexpr unsigned maxValuesListed = 8;

FactWriter::FactWriter(const Graph &graph, Notation &notation) : graph(graph), notation(notation) {
  for (Value id : graph.all())
    if (graph.is(id, Op::Debug) && graph.operands(id).size() == 1 && graph.operand(id, 0).isNode() &&
        !graph[id].record().expression->isComplex())
      if (const auto *variable = dyn_cast<llvm::DIVariable>(graph[id].record().subject))
        if (auto &names = variables[graph.operand(id, 0)]; !llvm::is_contained(names, variable->getName()))
          names.push_back(variable->getName());
}

void FactWriter::addIntegerFacts(Value id, SmallVectorImpl<std::string> &facts) {
  auto decimal = [](const APInt &value) { return llvm::toString(value, 10, /*Signed=*/value.getBitWidth() > 1); };
  ValueSet values = traceValues(graph, id);
  values.meet(ValueSet(rangeOf(graph, id)));
  const llvm::ConstantRange &range = values.range;
  if (auto few = values.enumerate(maxValuesListed); few && !few->empty() && !range.isFullSet())
    facts.push_back("is one of " + llvm::join(llvm::map_range(*few, decimal), ", "));
  else if (range.isSignWrappedSet())
    facts.push_back("is not in " + decimal(range.getUpper()) + " to " + decimal(range.getLower() - 1));
  else if (!range.isFullSet() && !range.isEmptySet())
    facts.push_back("is in " + decimal(range.getSignedMin()) + " to " + decimal(range.getSignedMax()));
  if (unsigned zeros = knownBits(graph, id).countMinTrailingZeros(); zeros > 0 && zeros < 64)
    facts.push_back("is a multiple of " + llvm::utostr(uint64_t(1) << zeros));
}

void FactWriter::addPointerFacts(Value id, SmallVectorImpl<std::string> &facts) {
  if (isNonNull(graph, id))
    facts.emplace_back("is not null");
  if (Address address = graph.addressOf(id); address.base != id)
    facts.push_back(address.isExact
                        ? llvm::formatv("is {0} bytes from {1}", address.offset, notation.value(address.base))
                        : "points into the same object as " + notation.value(address.base));
  if (graph.is(id, Op::Slot) && !graph.analysis<PointerUses>()[id].isCaptured())
    facts.emplace_back("never escapes");
}

SmallVector<std::string, 4> FactWriter::factsOf(Value id) {
  static constexpr std::array<std::pair<Effects, const char *>, 5> effects = {{{effect::Reads, "reads memory"},
                                                                               {effect::Writes, "writes memory"},
                                                                               {effect::Io, "is ordered with io"},
                                                                               {effect::MayNotReturn, "may not return"},
                                                                               {effect::MayThrow, "may throw"}}};
  SmallVector<std::string, 4> facts;
  const Node &node = graph[id];
  for (llvm::StringRef name : variables.lookup(id))
    facts.push_back(("is the variable " + name).str());
  if (node.hasValue() && !has(node.op, trait::Gamma)) {
    if (node.type->isIntegerTy())
      addIntegerFacts(id, facts);
    else if (node.type->isPointerTy())
      addPointerFacts(id, facts);
  }
  if (node.op == Op::Theta || node.op == Op::Arm || node.op == Op::Handler)
    facts.push_back(llvm::formatv("is guessed to run {0:F2} times for each call", frequencies.of(id)));
  if (!has(node.op, trait::Label | trait::End))
    for (auto [effect, words] : effects)
      if (node.effects & effect)
        facts.emplace_back(words);
  return facts;
}

} // namespace weir
