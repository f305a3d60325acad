#include "weir/transform/control/labels.h"

#include "weir/builder/rewriter.h"

namespace weir {
namespace {

ArrayRef<Value> choicesOf(const Graph &graph, Value id) {
  return graph.operands(id).drop_front(graph.is(id, Op::Select) ? 1 : 0);
}

/// The ports, selects and addresses that lead to the gamma's selector, if they are used for nothing else.
std::optional<llvm::DenseSet<Value>> findCarriers(const Graph &graph, Value gamma) {
  llvm::DenseSet<Value> carriers;
  SmallVector<Value, 8> work{graph.operand(gamma, 0)};
  while (!work.empty()) {
    Value value = work.pop_back_val();
    auto *address = graph.constant<llvm::BlockAddress>(value);
    if (graph.is(value, Op::Port) || graph.is(value, Op::Select)) {
      if (carriers.insert(value).second)
        llvm::append_range(work, choicesOf(graph, value));
    } else if (!address || !llvm::is_contained(graph[gamma].addresses(), address->getBasicBlock())) {
      return std::nullopt;
    }
  }
  for (llvm::BasicBlock *block : graph[gamma].addresses()) {
    llvm::BlockAddress *address = llvm::BlockAddress::lookup(block);
    if (address && !address->use_empty())
      return std::nullopt;
    if (address)
      carriers.insert(graph.context().constant(address));
  }
  for (Value user : graph.code())
    if (user != gamma && !carriers.contains(user) &&
        llvm::any_of(graph.operands(user), [&](Value operand) { return carriers.contains(operand); }))
      return std::nullopt;
  return carriers;
}

class Numberer final : public Rewriter {
public:
  Numberer(const Graph &source, Builder &builder, Value gamma, const llvm::DenseSet<Value> &carriers)
      : Rewriter(source, builder), gamma(gamma), carriers(carriers) {}

private:
  Value numberOf(size_t arm) const { return builder.context().integer(APInt(32, arm)); }

  Value mapCarried(Value value) {
    ArrayRef<llvm::BasicBlock *> addresses = source[gamma].addresses();
    auto *address = source.constant<llvm::BlockAddress>(value);
    return address ? numberOf(llvm::find(addresses, address->getBasicBlock()) - addresses.begin()) : map(value);
  }

  Value mapPassed(Value port, Value value) override { return carriers.contains(port) ? mapCarried(value) : map(value); }

  void visit(Value id) override {
    ArrayRef<Value> in = source.operands(id);
    if (carriers.contains(id))
      return define(id, builder.select(map(in[0]), mapCarried(in[1]), mapCarried(in[2])));
    if (id != gamma)
      return Rewriter::visit(id);
    SmallVector<Label, 8> arms;
    SmallVector<Cases::Case, 8> cases;
    for (Value arm : source.arms(gamma)) {
      if (!arms.empty())
        cases.push_back({source.constant<llvm::ConstantInt>(numberOf(arms.size())), uint32_t(arms.size())});
      arms.push_back(labelOf(arm));
    }
    Context &context = builder.context();
    builder.branch({.op = Op::Switch,
                    .payload = context.keep(Cases{context.keepAll<Cases::Case>(cases)}),
                    .location = source[id].location},
                   mapCarried(in[0]), arms);
  }

  Value gamma;
  const llvm::DenseSet<Value> &carriers;
};

} // namespace

std::optional<Graph> numberLabels(const Graph &graph, Analyses &analyses) {
  // Only a function whose labels have addresses keeps more than its entry block.
  if (graph.function().size() == 1)
    return std::nullopt;
  NodeRange all = graph.all();
  auto gamma = llvm::find_if(all, [&](Value id) { return graph.is(id, Op::IndirectBr); });
  std::optional<llvm::DenseSet<Value>> carriers = gamma == all.end() ? std::nullopt : findCarriers(graph, *gamma);
  if (!carriers)
    return std::nullopt;
  Builder builder(graph, analyses);
  return Numberer(graph, builder, *gamma, *carriers).rewrite();
}

} // namespace weir
