// Stores, or a fill or a copy, that write consecutive bytes, one stretch in each iteration of a counted loop, become
// one `memset`, `memcpy` or `memmove` before it. Nothing else in the loop may touch those bytes, so their order does
// not matter.
#include "weir/analysis/memory.h"
#include "weir/graph/call.h"
#include "weir/transform/loops/closed_form.h"
#include "weir/transform/passes.h"

#include <llvm/Analysis/ValueTracking.h>

namespace weir {
namespace {

namespace Intrinsic = llvm::Intrinsic;

constexpr size_t maxAccesses = 64;

/// Stores that together write `|stride|` adjacent bytes in each iteration.
struct Stretch {
  SmallVector<Value, 2> stores; ///< By address.
  int64_t stride;
  Value byte = {}; ///< What a fill writes. In a copy, each store's value is a load.
  Intrinsic::ID kind = Intrinsic::memset;
};

struct Plan {
  SmallVector<ExitTest, 1> tests;
  SmallVector<Value, 1> rows = {}; ///< Fills and copies whose pointers each move on by their length.
  SmallVector<Stretch, 1> stretches = {};
};

class IdiomFinder {
public:
  IdiomFinder(const Graph &graph, const Memory &memory, Value theta)
      : graph(graph), loops(graph.analysis<Loops>()), memory(memory), theta(theta), plan{loops.testsOf(theta)} {}

  Plan run(const llvm::TargetLibraryInfo &library) {
    if (plan.tests.empty() || exceeds({graph, theta}, memory.accessesIn(graph.region(theta)).size(), maxAccesses,
                                      "memory accesses in a loop"))
      return {};
    SmallVector<Stretch, 2> candidates;
    for (Value id : memory.writersIn(graph.region(theta)))
      if (graph.is(id, Op::Store) && loops.runsEachIteration(id, theta))
        add(candidates, id);
      else if (library.has(llvm::LibFunc_memcpy) && library.has(llvm::LibFunc_memset) && isRow(id) &&
               permit({graph, id}, "joined the rows of {0} before its loop"))
        plan.rows.push_back(id);
    for (Stretch &stretch : candidates) {
      llvm::sort(stretch.stores, [&](Value a, Value b) { return offsetOf(a) < offsetOf(b); });
      if (!leavesNoGap(stretch) || !(isFill(stretch) || isCopy(stretch)) || !isUndisturbed(stretch))
        continue;
      llvm::LibFunc function = stretch.kind == Intrinsic::memset   ? llvm::LibFunc_memset
                               : stretch.kind == Intrinsic::memcpy ? llvm::LibFunc_memcpy
                                                                   : llvm::LibFunc_memmove;
      if (library.has(function) && !isLibraryItself() &&
          permit({graph, stretch.stores[0]}, "turned {0} into a fill or copy before its loop"))
        plan.stretches.push_back(stretch);
    }
    return std::move(plan);
  }

private:
  /// The library's own functions are such loops.
  bool isLibraryItself() const {
    return llvm::is_contained<llvm::StringRef>({"memset", "memcpy", "memmove"}, graph.function().getName());
  }

  /// A length in the form of a step.
  InvariantSum sumOf(Value value) const {
    if (const APInt *number = graph.integer(value))
      return {number->isIntN(31) ? number->getSExtValue() : 0};
    const APInt *factor =
        graph.is(value, Op::Shl) || graph.is(value, Op::Mul) ? graph.integer(graph.operand(value, 1)) : nullptr;
    if (!factor || !factor->ult(graph.is(value, Op::Shl) ? 16 : 1 << 16))
      return {0, {{value, 1}}};
    return {
        0,
        {{graph.operand(value, 0), graph.is(value, Op::Shl) ? 1 << factor->getZExtValue() : factor->getSExtValue()}}};
  }

  bool isRow(Value id) const {
    if (!graph.is(id, Op::Call) || !CallView(graph, id).isPlainTransfer() || !loops.runsEachIteration(id, theta))
      return false;
    CallView call(graph, id);
    Value length = call.arguments()[2];
    auto advancesByLength = [&](Value pointer) {
      std::optional<Recurrence> recurrence = loops.recurrenceOf(pointer, theta);
      return recurrence && recurrence->growth.isZero() && !recurrence->step.isZero() &&
             recurrence->step == sumOf(length) &&
             graph.typeOf(length) == graph.layout().getIndexType(graph.typeOf(pointer));
    };
    if (!isInvariant(length, theta) || !advancesByLength(call.arguments()[0]) || isLibraryItself() ||
        !(call.isFill() ? isInvariant(call.arguments()[1], theta) : advancesByLength(call.arguments()[1])))
      return false;
    auto everywhereThrough = [&](Value pointer) {
      Access bytes(graph, pointer);
      bytes.crossesIterations = true;
      return bytes;
    };
    const Aliases &aliases = memory.aliases();
    return llvm::none_of(memory.accessesIn(graph.region(theta)), [&](Value other) {
      return (other != id &&
              aliases.mayAccess(other, everywhereThrough(call.arguments()[0]), llvm::ModRefInfo::ModRef)) ||
             (call.isCopy() && aliases.mayWrite(other, everywhereThrough(call.arguments()[1])));
    });
  }

  int64_t offsetOf(Value access) const { return Access::of(graph, access).offset; }
  Value valueOf(Value store) const { return graph.operand(store, 0); }
  bool runTogether(Value a, Value b) const { return graph.runOf(a) == graph.runOf(b); }

  void add(SmallVectorImpl<Stretch> &candidates, Value store) const {
    std::optional<int64_t> stride = loops.strideOf(graph.operand(store, 1), theta);
    Type *type = graph.typeOf(valueOf(store));
    if (!stride || *stride == 0 || !llvm::isInt<32>(*stride) || type->isAggregateType() || type->isScalableTy() ||
        !graph.layout().typeSizeEqualsStoreSize(type) || graph.layout().isNonIntegralPointerType(type) ||
        graph.typeOf(graph.operand(store, 1))->getPointerAddressSpace() != 0 ||
        graph[store].metadata(llvm::LLVMContext::MD_nontemporal))
      return;
    auto *known = llvm::find_if(candidates, [&](const Stretch &each) {
      return runTogether(each.stores[0], store) &&
             Access::of(graph, each.stores[0]).hasFormOf(Access::of(graph, store));
    });
    if (known == candidates.end())
      candidates.push_back({{store}, *stride});
    else
      known->stores.push_back(store);
  }

  bool leavesNoGap(const Stretch &stretch) const {
    int64_t end = offsetOf(stretch.stores[0]);
    for (Value store : stretch.stores)
      if (Access access = Access::of(graph, store); std::exchange(end, access.end()) != access.offset)
        return false;
    return end - offsetOf(stretch.stores[0]) == std::abs(stretch.stride);
  }

  Value repeatedByte(Value value) const {
    if (llvm::Constant *constant = graph.constant(value)) {
      llvm::Value *byte = llvm::isBytewiseValue(constant, graph.layout());
      return byte ? graph.context().constant(byte) : Value();
    }
    return isInvariant(value, theta) && graph.typeOf(value)->isIntegerTy(8) ? value : Value();
  }

  bool isFill(Stretch &stretch) const {
    Value byte = repeatedByte(valueOf(stretch.stores[0]));
    if (llvm::all_of(stretch.stores, [&](Value store) { return repeatedByte(valueOf(store)) == byte; }))
      stretch.byte = byte;
    return bool(stretch.byte);
  }

  bool isCopy(Stretch &stretch) const {
    Value store = stretch.stores[0], load = valueOf(store);
    auto movesAlike = [&](Value other) {
      Value from = valueOf(other);
      return graph.is(from, Op::Load) && from > theta && Access::of(graph, from).hasFormOf(Access::of(graph, load)) &&
             offsetOf(other) - offsetOf(from) == offsetOf(store) - offsetOf(load);
    };
    if (!llvm::all_of(stretch.stores, movesAlike) || loops.strideOf(graph.operand(load, 0), theta) != stretch.stride)
      return false;
    auto holdsForAnyPair = [&](llvm::function_ref<bool(Value, const Access &)> test) {
      return llvm::any_of(stretch.stores, [&](Value each) {
        return llvm::any_of(stretch.stores, [&](Value other) { return test(each, everywhere(valueOf(other))); });
      });
    };
    stretch.kind = Intrinsic::memcpy;
    if (!holdsForAnyPair([&](Value writer, const Access &loaded) { return memory.aliases().mayWrite(writer, loaded); }))
      return true;
    stretch.kind = Intrinsic::memmove;
    if (!holdsForAnyPair(
            [&](Value writer, const Access &loaded) { return memory.aliases().mayClobber(writer, loaded); }))
      return true;
    // Within one array, each load must be a whole stretch ahead of the stores.
    return loops.distanceBetween(store, load, theta).value_or(0) >= 1;
  }

  /// What a load or store touches in any iteration.
  Access everywhere(Value access) const {
    Access bytes = memory.acrossIterations(access);
    bytes.bytes = Access::anywhere;
    return bytes;
  }

  bool isUndisturbed(const Stretch &stretch) const {
    auto isOwnLoad = [&](Value id) {
      return !stretch.byte && llvm::any_of(stretch.stores, [&](Value store) { return valueOf(store) == id; });
    };
    for (Value id : memory.accessesIn(graph.region(theta))) {
      // After a `memmove`, a load that has another use would read the new bytes.
      if (stretch.kind == Intrinsic::memmove && isOwnLoad(id) && graph[id].uses != 1)
        return false;
      if (llvm::is_contained(stretch.stores, id) || isOwnLoad(id))
        continue;
      for (Value store : stretch.stores)
        if (memory.aliases().mayAccess(id, everywhere(store), llvm::ModRefInfo::ModRef) ||
            (!stretch.byte && memory.aliases().mayClobber(id, everywhere(valueOf(store)))))
          return false;
    }
    return true;
  }

  const Graph &graph;
  const Loops &loops;
  const Memory &memory;
  Value theta;
  Plan plan;
};

class TransferBuilder final : public ClosedFormRewriter {
public:
  TransferBuilder(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Plan> &plans)
      : ClosedFormRewriter(source, builder), plans(plans) {}

private:
  void visitLabel(Value label) override {
    if (auto found = plans.find(label); found != plans.end() && builder.isReachable()) {
      for (const Stretch &stretch : found->second.stretches) {
        transfer(label, found->second.tests, stretch);
        replaced.insert_range(stretch.stores);
      }
      for (Value row : found->second.rows)
        joinRows(label, found->second.tests, row);
      replaced.insert_range(found->second.rows);
    }
    Rewriter::visitLabel(label);
  }

  void visit(Value id) override {
    if (!(source[id].effects & effect::Writes) || !replaced.contains(id))
      Rewriter::visit(id);
  }

  /// How often a store runs. One that precedes the failing test runs once more than that passes.
  Value countRuns(Value theta, ArrayRef<ExitTest> tests, Value store, Type *type) {
    Value untilEarlier, untilLater;
    for (auto [test, count] : llvm::zip(tests, countPasses(theta, tests))) {
      Value &least = test.gamma < store ? untilEarlier : untilLater;
      least = lesserOf(least, count);
    }
    if (!untilLater)
      return builder.resize(untilEarlier, type);
    Value oneMore = builder.binary(Op::Add, builder.resize(untilLater, type), builder.context().integer(type, 1));
    if (!untilEarlier)
      return oneMore;
    Value failsLater = builder.compare(llvm::CmpInst::ICMP_ULT, untilLater, untilEarlier);
    return builder.select(failsLater, oneMore, builder.resize(untilEarlier, type));
  }

  void joinRows(Value theta, ArrayRef<ExitTest> tests, Value row) {
    CallView call(source, row);
    Value length = call.arguments()[2], times = countRuns(theta, tests, row, source.typeOf(length));
    // Where the loop runs no row, its length may be poison.
    Value total = builder.binary(Op::Mul, times, row < tests[0].gamma ? map(length) : builder.freeze(map(length)));
    Value to = valueIn(theta, call.arguments()[0]), from = valueIn(theta, call.arguments()[1]);
    builder.location = source[row].location;
    builder.transfer(call.isFill() ? Intrinsic::memset : Intrinsic::memcpy, {to, {}}, {from, {}}, total);
  }

  void transfer(Value theta, ArrayRef<ExitTest> tests, const Stretch &stretch) {
    Context &context = builder.context();
    Value store = stretch.stores[0];
    Type *type = context.layout.getIndexType(source.typeOf(source.operand(store, 1)));
    Value times = countRuns(theta, tests, store, type);
    Value length = builder.binary(Op::Mul, times, context.integer(type, std::abs(stretch.stride)));
    auto lowest = [&](Value access) {
      Value pointer = valueIn(theta, source.operands(access).back());
      if (stretch.stride < 0)
        pointer = advance(pointer, builder.binary(Op::Sub, context.integer(type, -stretch.stride), length));
      return Builder::Aligned{pointer, llvm::commonAlignment(source[access].align(), std::abs(stretch.stride))};
    };
    Builder::Aligned to = lowest(store);
    Builder::Aligned from = stretch.byte ? Builder::Aligned{map(stretch.byte), {}} : lowest(source.operand(store, 0));
    builder.location = source[store].location;
    builder.transfer(stretch.kind, to, from, length);
  }

  const llvm::DenseMap<Value, Plan> &plans;
  llvm::DenseSet<Value> replaced;
};

} // namespace

Progress passes::idioms(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  llvm::DenseMap<Value, Plan> plans;
  for (const Loop &loop : graph.analysis<Loops>().all()) {
    if ((loop.effects & effect::Successor) != effect::Writes)
      continue;
    llvm::TargetLibraryInfo library(workspace.analyses.library, &graph.function());
    Plan plan = IdiomFinder(graph, Memory::of(graph, workspace.analyses), loop.theta).run(library);
    if (!plan.stretches.empty() || !plan.rows.empty())
      plans.try_emplace(loop.theta, std::move(plan));
  }
  if (plans.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(TransferBuilder(graph, builder, plans).rewrite());
  return Progress::Open;
}

} // namespace weir
