// The interpreter's control and operations. interpreter_memory.cpp has its memory.
#include "weir/analysis/interpreter.h"

#include "weir/analysis/evaluate.h"
#include "weir/graph/address.h"
#include "weir/graph/call.h"

#include <llvm/Support/SaveAndRestore.h>

namespace weir {

using Datum = Interpreter::Datum;

/// The steps grow with the code that has run, so that the time stays linear.
static constexpr uint64_t freeSteps = 20'000, stepsPerNode = 128;
static constexpr unsigned maxDepth = 32;

bool Interpreter::attempt(llvm::function_ref<bool()> work) {
  changes.clear();
  size_t registered = registrations.size();
  if (work())
    return true;
  for (const Change &change : llvm::reverse(changes))
    if (change.before)
      variables[change.variable].insert_or_assign(change.offset, *change.before);
    else
      variables[change.variable].erase(change.offset);
  registrations.truncate(registered);
  return false;
}

bool Interpreter::run(const Symbol &lambda) {
  Datum none;
  return attempt([&] { return call(lambda, {}, none); });
}

std::optional<Value> Interpreter::run(const Graph &graph, Value id, ArrayRef<Value> operands) {
  SmallVector<Datum, 4> in(llvm::map_range(operands, [&](Value operand) { return Datum{graph.constant(operand)}; }));
  Datum result;
  codeSeen += 1;
  if (!attempt([&] { return execute(graph, id, in, result) && result.slot == noIndex; }))
    return std::nullopt;
  return result ? program.context.constant(result.constant) : Value();
}

bool Interpreter::call(const Symbol &lambda, ArrayRef<Datum> arguments, Datum &result) {
  const llvm::Function &function = *lambda.function();
  if (!lambda.isOptimizable() || function.isInterposable() || function.isVarArg() || depth == maxDepth ||
      function.hasFnAttribute(llvm::Attribute::StrictFP) ||
      llvm::any_of(function.args(), [](const llvm::Argument &each) { return each.hasPassPointeeByValueCopyAttr(); }))
    return false;
  const Graph &graph = *lambda.graph;
  codeSeen += seen.insert(&lambda).second ? graph.codeSize() : 0;
  steps += graph.codeSize() / stepsPerNode;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  NodeMap<Datum> data(graph.size());
  for (auto [parameter, argument] : llvm::zip(graph.outputs(Graph::entry), arguments))
    data[parameter] = argument;
  SmallVector<Datum, 8> in;
  for (Value label = Graph::entry; label;) {
    NodeRange run = graph.straightRun(label);
    for (Value id : graph.code({run.first, run.last.next()})) {
      in.clear();
      for (Value operand : graph.is(id, Op::Theta) ? ArrayRef<Value>() : graph.operands(id))
        in.push_back(operand.isNode() ? data[operand] : Datum{graph.constant(operand)});
      if (graph.is(id, Op::Return)) {
        result = in.empty() ? Datum() : in[0];
        return true;
      }
      if (++steps > freeSteps + stepsPerNode * codeSeen ||
          ((id != run.last || graph.is(id, Op::Invoke)) && !execute(graph, id, in, data[id])))
        return false;
    }
    label = follow(graph, run.last, data);
  }
  return false;
}

/// Enters the label that the end of a run leads to, and returns it. Nothing if that is not known.
Value Interpreter::follow(const Graph &graph, Value last, NodeMap<Datum> &data) {
  auto datumOf = [&](Value value) { return value.isNode() ? data[value] : Datum{graph.constant(value)}; };
  if (graph.is(last, Op::Invoke)) {
    if (Value outcome = graph.resultOf(last))
      data[outcome] = data[last];
    return graph.normalArmOf(last);
  }
  if (graph.is(last, Op::If) || graph.is(last, Op::Switch)) {
    const auto *selector = dyn_cast_if_present<llvm::ConstantInt>(datumOf(graph.operand(last, 0)).constant);
    return selector ? graph.arms(last)[graph[last].armFor(selector->getValue())] : Value();
  }
  if (!graph.is(last, Op::Exit) && !graph.is(last, Op::Theta))
    return {};
  Value label = graph.is(last, Op::Exit) ? graph.targetOf(last) : last;
  SmallVector<Datum, 8> passed;
  for (Value port : graph.outputs(label))
    passed.push_back(datumOf(graph.operand(port, label == last ? 0 : graph[last].detail)));
  for (auto [port, datum] : llvm::zip(graph.outputs(label), passed))
    data[port] = datum;
  return label;
}

bool Interpreter::execute(const Graph &graph, Value id, ArrayRef<Datum> in, Datum &result) {
  const Node &node = graph[id];
  switch (node.op) {
  case Op::FrameSplit:
  case Op::FrameJoin:
    return true;
  case Op::Slot:
    result.slot = slots.size();
    slots.push_back({graph.sizeOfObject(id).value_or(0)});
    return true;
  case Op::Load:
  case Op::Store: {
    bool writes = node.op == Op::Store;
    std::optional<uint64_t> bytes = graph.storeSize(writes ? graph.typeOf(graph.operand(id, 0)) : node.type);
    std::optional<Place> place = bytes ? placeOf(in.back(), *bytes, writes) : std::nullopt;
    if (place && !writes)
      result = load(*place, node.type);
    return place && (writes ? in[0] && store(*place, in[0], *bytes) : bool(result));
  }
  case Op::Call:
  case Op::Invoke:
    return executeCall(graph, id, in, result);
  default:
    result = node.effects & ~effect::Guarded ? Datum() : compute(graph, id, in);
    return bool(result);
  }
}

Datum Interpreter::compute(const Graph &graph, Value id, ArrayRef<Datum> in) const {
  const Node &node = graph[id];
  if (in.empty())
    return {};
  if (const auto *condition = node.op == Op::Select ? dyn_cast_if_present<llvm::ConstantInt>(in[0].constant) : nullptr)
    return in[condition->isZero() ? 2 : 1];
  if (node.op == Op::ICmp && in[0].slot != noIndex && in[0].slot == in[1].slot)
    return {llvm::ConstantInt::getBool(node.type,
                                       llvm::ICmpInst::compare(APInt(64, in[0].offset), APInt(64, in[1].offset),
                                                               llvm::ICmpInst::getSignedPredicate(node.predicate())))};
  bool stepsInSlot = node.op == Op::Gep && in[0].slot != noIndex;
  SmallVector<Value, 4> operands(stepsInSlot ? 1 : 0);
  for (const Datum &datum : in.drop_front(operands.size())) {
    if (!datum.constant)
      return {};
    operands.push_back(program.context.constant(datum.constant));
  }
  if (!stepsInSlot) {
    // A division by zero would trap when the program starts, and fold to poison here.
    llvm::Constant *result = graph.constant(evaluate(graph, node, operands));
    return {isa_and_present<llvm::PoisonValue>(result) && node.effects != 0 ? nullptr : result};
  }
  Datum moved = in[0];
  bool isExact = true;
  auto step = [&](Value index, int64_t bytes) {
    isExact &= !index && !llvm::AddOverflow(moved.offset, bytes, moved.offset);
  };
  return forEachStep(graph, node, operands, step) && isExact ? moved : Datum();
}

bool Interpreter::executeCall(const Graph &graph, Value id, ArrayRef<Datum> in, Datum &result) {
  CallView view(graph, id);
  if (view.isLifetimeMarker() || view.isHint() ||
      (view.intrinsic() == llvm::Intrinsic::invariant_start && graph[id].uses == 0))
    return true;
  if (view.isPlainTransfer()) {
    const auto *length = dyn_cast_if_present<llvm::ConstantInt>(in[2].constant);
    uint64_t bytes = length ? length->getLimitedValue() : 0;
    std::optional<Place> to = length ? placeOf(in[0], bytes, /*writes=*/true) : std::nullopt;
    if (!to || bytes == 0)
      return to.has_value();
    steps += bytes / 8;
    if (view.isFill())
      return in[1].constant && in[1].constant->isNullValue() &&
             store(*to, {llvm::Constant::getNullValue(llvm::ArrayType::get(in[1].constant->getType(), bytes))}, bytes);
    std::optional<Place> from = placeOf(in[1], bytes, /*writes=*/false);
    // Finding the source may have moved the cells of the destination.
    return from && copy(*placeOf(in[0], bytes, /*writes=*/true), *from, bytes);
  }
  auto *callee = dyn_cast_if_present<llvm::Function>(in.back().constant);
  if (!callee || view.hasBundles() || callee->getFunctionType() != graph[id].call().type)
    return false;
  if (callee->isDeclaration() && callee->getName() == "__cxa_atexit" && graph.is(id, Op::Call) && graph[id].uses == 0) {
    Registration &registration = registrations.emplace_back(graph[id]);
    for (const Datum &datum : in)
      registration.operands.push_back(datum.constant ? program.context.constant(datum.constant) : Value());
    return !llvm::is_contained(registration.operands, Value());
  }
  const Symbol *lambda = program.symbolOf(callee);
  return lambda != nullptr && call(*lambda, in.drop_back(), result);
}

} // namespace weir
