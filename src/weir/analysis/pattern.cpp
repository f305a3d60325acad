#include "weir/analysis/pattern.h"

#include "weir/analysis/conventions.h"
#include "weir/analysis/cost.h"
#include "weir/analysis/operation.h"
#include "weir/graph/call.h"
#include "weir/graph/permissions.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {

/// Whether a parameter could stand for a constant operand, at little cost.
static bool isReplaceable(const Graph &graph, Value user, unsigned position) {
  const Node &node = graph[user];
  Type *type = graph.typeOf(graph.operand(user, position));
  if (!graph.constant(graph.operand(user, position)) || !mayVary(graph, user, position) ||
      !isPassable(graph.function(), type))
    return false;
  if (has(node.op, trait::Calls))
    return !CallView(graph, user).intrinsic() && graph.constant(graph.operands(user).back());
  if (has(node.op, trait::Binary))
    return !has(node.op, trait::Traps);
  return llvm::is_contained({Op::Load, Op::Store, Op::ICmp, Op::FCmp, Op::Select, Op::Port, Op::Return}, node.op) ||
         (node.op == Op::Gep && node.operandCount == 2);
}

/// Whether a node has a place of its own in its run.
static bool isPinned(const Node &node) {
  return has(node.op, trait::Label | trait::Gamma | trait::End | trait::Output) ||
         (node.effects & effect::Successor) != 0;
}

void Pattern::number(Value id) {
  places[id.index() - range.first.index()] = code.size();
  code.push_back(id);
}

/// The operands that a node needs where it is. Those of a port are needed at the exits, and at a theta's start.
SmallVector<Pattern::Hole, 4> Pattern::usesOf(Value id) const {
  const Node &node = (*graph)[id];
  SmallVector<Hole, 4> uses;
  if (node.op == Op::Exit || node.op == Op::Theta) {
    for (Value port : graph->outputs(node.op == Op::Exit ? graph->targetOf(id) : id))
      uses.push_back({port, node.op == Op::Exit ? node.detail : 0});
  } else if (node.op != Op::Port && !has(node.op, trait::Label)) {
    for (unsigned position = 0; position < node.operandCount; ++position)
      uses.push_back({id, position});
  }
  // The builder sorts these by their order, which says nothing.
  auto rankOf = [&](const Hole &use) {
    Value operand = constantIn(use);
    return operand.isNode() ? std::pair((*graph)[operand].op, (*graph)[operand].uses) : std::pair(Op::Read, uint8_t(0));
  };
  if (has(node.op, trait::Commutes) && rankOf(uses[1]) < rankOf(uses[0]))
    std::swap(uses[0], uses[1]);
  return uses;
}

void Pattern::addShape(Value id) {
  const Node &node = (*graph)[id];
  Shape shape(node);
  // An exit's column depends on what else leads to its label, and a call's attributes must agree too.
  words.append({uint64_t(node.op) | uint64_t(node.flags) << 8 | uint64_t(node.operandCount) << 32,
                node.op == Op::Exit ? 0 : node.detail, uintptr_t(shape.type)});
  if (node.op == Op::Switch) {
    words.push_back(node.cases().size());
    for (auto [value, arm] : node.cases())
      words.append({uintptr_t(value), arm});
  } else if (node.op == Op::Theta) {
    for (const llvm::MDNode *option : node.loop().options())
      words.push_back(uintptr_t(option));
    words.push_back(node.loop().isIrreducible ? 1 : 0);
  } else if (node.op == Op::Slot && graph->sizeOfObject(id)) {
    words.push_back(graph->sizeOfObject(id).value_or(0));
  } else {
    words.push_back(uintptr_t(node.payload));
  }
  // Within one function, the copy that stays is not changed, so it may claim no more than the other.
  if (purpose == Purpose::Merging)
    words.push_back(uintptr_t(node.attachments));
}

namespace {
enum OperandKind : uint8_t { Inner, Input, Constant, Replaceable };

uint64_t wordFor(OperandKind kind, uint64_t number) { return number << 2 | kind; }
} // namespace

void Pattern::addReference(Value value) {
  if (range.contains(value)) {
    words.push_back(wordFor(Inner, placeOf(value)));
    return;
  }
  if (!llvm::is_contained(inputs, value))
    inputs.push_back(value);
  words.append({wordFor(Input, llvm::find(inputs, value) - inputs.begin()), uintptr_t(graph->typeOf(value))});
}

void Pattern::addOperand(Value user, unsigned position) {
  Value operand = graph->operand(user, position);
  if (operand.isNode()) {
    if (purpose != Purpose::Merging && !range.contains(operand))
      isPermitted &= mayVary(*graph, user, position) && isPassable(graph->function(), graph->typeOf(operand));
    addReference(operand);
  } else if (purpose == Purpose::OutliningWithHoles && isReplaceable(*graph, user, position)) {
    holes.push_back({user, position});
    words.push_back(wordFor(Replaceable, uintptr_t(graph->typeOf(operand))));
  } else {
    words.push_back(wordFor(Constant, operand.index()));
  }
}

void Pattern::add(Value id) {
  const Node &node = (*graph)[id];
  isPermitted &= allows(*graph, id, purpose == Purpose::Merging ? may::Merge : may::Outline);
  size += sizeOf(*graph, id);
  addShape(id);
  if (node.op == Op::Exit)
    addReference(graph->targetOf(id));
  for (auto [user, position] : usesOf(id))
    addOperand(user, position);
  if (isPinned(node))
    return;
  number(id);
  auto addEdge = [&](Value origin) { words.push_back(range.contains(origin) ? placeOf(origin) : noIndex); };
  addEdge(graph->runOf(id));
  if (node.effects != 0) {
    addEdge(graph->states(id)[State::Memory]);
    addEdge(graph->states(id).guard);
  }
}

void Pattern::addWithOperands(Value id) {
  SmallVector<Value, 16> work{id};
  while (!work.empty()) {
    Value next = work.back();
    size_t depth = work.size();
    SmallVector<Hole, 4> uses = usesOf(next);
    for (const Hole &use : llvm::reverse(uses))
      if (Value operand = constantIn(use); range.contains(operand) && placeOf(operand) == noIndex)
        work.push_back(operand);
    if (work.size() != depth)
      continue;
    work.pop_back();
    if (next == id || placeOf(next) == noIndex)
      add(next);
  }
}

bool Pattern::extendTo(Value last) {
  NodeRange added{std::exchange(range.last, last), last};
  places.resize(range.size(), noIndex);
  for (Value id : added)
    if (isPinned((*graph)[id]))
      number(id);
  for (Value id : added)
    if (isPinned((*graph)[id]) && isPermitted)
      addWithOperands(id);
  // What is left is needed only after the range.
  for (Value id : graph->code(added))
    if (placeOf(id) == noIndex && isPermitted)
      addWithOperands(id);
  return isPermitted;
}

const Attachments *commonAttachments(ArrayRef<const Pattern *> twins, Value node) {
  const Graph &graph = *twins[0]->graph;
  if (graph.is(node, Op::Debug))
    return graph[node].attachments;
  size_t position = twins[0]->placeOf(node);
  return graph.context().filter(graph[node].attachments, [&](unsigned kind) {
    return !isAliasScope(kind) && kind != llvm::LLVMContext::MD_DIAssignID &&
           llvm::all_of(twins, [&](const Pattern *twin) {
             return (*twin->graph)[twin->code[position]].metadata(kind) == graph[node].metadata(kind);
           });
  });
}

} // namespace weir
