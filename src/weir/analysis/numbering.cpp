#include "weir/analysis/numbering.h"

namespace weir {

static void orderOperands(const Node &node, MutableArrayRef<Value> key) {
  if (has(node.op, trait::Commutes) && key[1] < key[0])
    std::swap(key[0], key[1]);
}

Numbering::Numbering(const Graph &graph, const Memory &memory) : graph(graph), memory(memory), numbers(graph.size()) {
  table.reserve(graph.codeSize() / 2);
  for (Value id : graph.code()) {
    const Node &node = graph[id];
    if (has(node.op, trait::Label | trait::Gamma | trait::End | trait::Output))
      continue;
    uint32_t number = table.intern(
        Shape(node), keyOf(id, [&](Value value) { return numberOf(value); }), [](uint32_t) { return true; },
        [&] { return id.index(); });
    numbers[id] = Value::node(number);
    if (numbers[id] == id)
      continue;
    auto [entry, isNew] = classOf.try_emplace(numbers[id], classes.size());
    if (isNew)
      classes.push_back({numbers[id]});
    classes[entry->second].push_back(id);
  }
  llvm::sort(classes, [](const auto &a, const auto &b) { return a[0] < b[0]; });
  for (auto [index, members] : llvm::enumerate(classes))
    classOf[members[0]] = index;
}

SmallVector<Value, 8> Numbering::keyOf(Value id, llvm::function_ref<Value(Value)> rename) const {
  const Node &node = graph[id];
  SmallVector<Value, 8> key;
  for (Value operand : graph.operands(id))
    key.push_back(rename(operand));
  orderOperands(node, key);
  if (node.op != Op::Load && (node.effects & ~effect::Guarded) != 0)
    for (State state : allStates)
      if (Value version = graph.states(id)[state])
        key.push_back(rename(memory.skipLabels(version, state)));
  return key;
}

ArrayRef<Value> Numbering::find(const Node &node, ArrayRef<Value> operands) const {
  SmallVector<Value, 4> key(llvm::map_range(operands, [&](Value operand) { return numberOf(operand); }));
  orderOperands(node, key);
  uint32_t number = table.find(Shape(node), key);
  if (number == noIndex)
    return {};
  auto known = classOf.find(Value::node(number));
  return known == classOf.end() ? ArrayRef(numbers[Value::node(number)]) : ArrayRef(classes[known->second]);
}

} // namespace weir
