// Stores that fill or copy consecutive bytes, one stretch in each iteration of a counted loop, become one `memset`,
// `memcpy` or `memmove` before it. Nothing else in the loop may touch those bytes, so their order does not matter.
#include "weir/transform/loops/induction.h"
#include "weir/transform/passes.h"

#include <llvm/Analysis/ValueTracking.h>

namespace weir {
namespace {

namespace Intrinsic = llvm::Intrinsic;

/// Stores that together write `|stride|` adjacent bytes in each iteration.
struct Stretch {
  SmallVector<Value, 2> stores; ///< By address.
  int64_t stride;
  Value byte = {}; ///< What a fill writes. In a copy, each store's value is a load.
  Intrinsic::ID kind = Intrinsic::memset;
};

struct Plan {
  TripCount count;
  SmallVector<Stretch, 1> stretches = {};
};

class IdiomFinder {
public:
  IdiomFinder(const Graph &graph, LazyAliases &aliases, const TripCount &count)
      : graph(graph), aliases(aliases), theta(count.theta), plan{count} {}

  Plan run(const llvm::TargetLibraryInfo &library) {
    SmallVector<Stretch, 2> candidates;
    for (Value id : graph.region(theta))
      if (graph.is(id, Op::Store))
        add(candidates, id);
    for (Stretch &stretch : candidates) {
      llvm::sort(stretch.stores, [&](Value a, Value b) { return offsetOf(a) < offsetOf(b); });
      if (!leavesNoGap(stretch) || !(isFill(stretch) || isCopy(stretch)) || !isUndisturbed(stretch))
        continue;
      llvm::LibFunc function = stretch.kind == Intrinsic::memset   ? llvm::LibFunc_memset
                               : stretch.kind == Intrinsic::memcpy ? llvm::LibFunc_memcpy
                                                                   : llvm::LibFunc_memmove;
      // The library's own functions are such loops.
      if (library.has(function) &&
          !llvm::is_contained<llvm::StringRef>({"memset", "memcpy", "memmove"}, graph.function().getName()) &&
          permit({graph, stretch.stores[0]}, "turned {0} into a fill or copy before its loop"))
        plan.stretches.push_back(stretch);
    }
    return std::move(plan);
  }

private:
  int64_t offsetOf(Value access) const { return Access::of(graph, access).offset; }
  Value valueOf(Value store) const { return graph.operand(store, 0); }
  bool runTogether(Value a, Value b) const { return graph.runOf(a) == graph.runOf(b); }

  void add(SmallVectorImpl<Stretch> &candidates, Value store) const {
    std::optional<int64_t> stride = strideOf(graph, theta, graph.operand(store, 1));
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
    if (!llvm::all_of(stretch.stores, movesAlike) || strideOf(graph, theta, graph.operand(load, 0)) != stretch.stride)
      return false;
    auto holdsForAnyPair = [&](llvm::function_ref<bool(Value, const Access &)> test) {
      return llvm::any_of(stretch.stores, [&](Value each) {
        return llvm::any_of(stretch.stores, [&](Value other) { return test(each, everywhere(valueOf(other))); });
      });
    };
    stretch.kind = Intrinsic::memcpy;
    if (!holdsForAnyPair([&](Value writer, const Access &loaded) { return aliases->mayWrite(writer, loaded); }))
      return true;
    stretch.kind = Intrinsic::memmove;
    if (!holdsForAnyPair([&](Value writer, const Access &loaded) { return aliases->mayClobber(writer, loaded); }))
      return true;
    // Within one array, each load must be a whole stretch ahead of the stores.
    return Access::of(graph, load).hasFormOf(Access::of(graph, store)) &&
           (offsetOf(load) - offsetOf(store)) / stretch.stride >= 1;
  }

  /// What a load or store touches in any iteration.
  Access everywhere(Value access) const {
    Access bytes = Access::of(graph, access);
    bytes.bytes = Access::anywhere;
    bytes.crossesIterations = true;
    return bytes;
  }

  bool isUndisturbed(const Stretch &stretch) const {
    auto isOwnLoad = [&](Value id) {
      return !stretch.byte && llvm::any_of(stretch.stores, [&](Value store) { return valueOf(store) == id; });
    };
    for (Value id : graph.region(theta)) {
      if (has(graph[id].op, trait::Label))
        continue;
      // After a `memmove`, a load that has another use would read the new bytes.
      bool isOwn = llvm::is_contained(stretch.stores, id);
      if (!isOwn && stretch.kind == Intrinsic::memmove &&
          (llvm::any_of(graph.operands(id), isOwnLoad) || (graph.is(id, Op::Exit) && passesAny(id, isOwnLoad))))
        return false;
      if (isOwn || isOwnLoad(id))
        continue;
      for (Value store : stretch.stores)
        if (aliases->mayAccess(id, everywhere(store), llvm::ModRefInfo::ModRef) ||
            (!stretch.byte && aliases->mayClobber(id, everywhere(valueOf(store)))))
          return false;
    }
    return true;
  }

  bool passesAny(Value exit, llvm::function_ref<bool(Value)> test) const {
    return llvm::any_of(graph.outputs(graph.targetOf(exit)),
                        [&](Value port) { return test(graph.passed(exit, port)); });
  }

  const Graph &graph;
  LazyAliases &aliases;
  Value theta;
  Plan plan;
};

class Replacer final : public InductionRewriter {
public:
  Replacer(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Plan> &plans)
      : InductionRewriter(source, builder), plans(plans) {}

private:
  void visitLabel(Value label) override {
    if (auto found = plans.find(label); found != plans.end() && builder.isReachable())
      for (const Stretch &stretch : found->second.stretches) {
        transfer(found->second.count, stretch);
        replaced.insert_range(stretch.stores);
      }
    Rewriter::visitLabel(label);
  }

  void visit(Value id) override {
    if (!source.is(id, Op::Store) || !replaced.contains(id))
      Rewriter::visit(id);
  }

  void transfer(const TripCount &count, const Stretch &stretch) {
    Context &context = builder.context();
    Value store = stretch.stores[0];
    Type *type = context.layout.getIndexType(source.typeOf(source.operand(store, 1)));
    // What precedes the test runs once more than the loop repeats.
    Value times = builder.resize(repeatsOf(count), type);
    times = builder.binary(Op::Add, times, context.integer(type, store < count.gamma ? 1 : 0));
    Value length = builder.binary(Op::Mul, times, context.integer(type, std::abs(stretch.stride)));
    auto lowest = [&](Value access) {
      Value pointer = firstOf(count.theta, source.operands(access).back());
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
  if (!graph.hasLoops())
    return Progress::None;
  LazyAliases aliases(graph, workspace.analyses);
  llvm::DenseMap<Value, Plan> plans;
  for (Value id : graph.all()) {
    if (!graph.is(id, Op::Theta) || !(graph[id].effects & effect::Writes))
      continue;
    std::optional<TripCount> count = tripCountOf(graph, id, effect::Successor & ~effect::Writes);
    if (!count)
      continue;
    Plan plan =
        IdiomFinder(graph, aliases, *count).run(llvm::TargetLibraryInfo(workspace.analyses.library, &graph.function()));
    if (!plan.stretches.empty())
      plans.try_emplace(id, std::move(plan));
  }
  if (plans.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Replacer(graph, builder, plans).rewrite());
  return Progress::Open;
}

} // namespace weir
