// Induction variables. A counter that does not wrap, and that the loop extends to index memory, is kept at
// the wider type throughout. Its extensions go, and LLVM's back end sees addresses that simply advance.
#include "weir/transform/builder/rewriter.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// A value of a loop that has a wide twin: a counter, or a sum or product of one that does not wrap.
struct Derived {
  Value counter;
  Op extension;
};

class Planner {
public:
  explicit Planner(const Graph &graph) : graph(graph) {
    for (Value id : graph.all()) {
      Op op = graph[id].op;
      if (op == Op::Port && graph.is(graph.runOf(id), Op::Theta))
        findCounter(id);
      else if (op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Shl)
        derive(id);
      else if (const Derived *narrow = extendedBy(id);
               narrow && graph.layout().isLegalInteger(graph[id].type->getIntegerBitWidth()) &&
               !wideTypes.contains(narrow->counter) &&
               permit({graph, graph.runOf(narrow->counter)}, "widened a counter of {0}"))
        wideTypes.try_emplace(narrow->counter, graph[id].type);
    }
  }

  const Derived *find(Value value) const {
    auto found = derived.find(value);
    return found == derived.end() ? nullptr : &found->second;
  }

  const Derived *extendedBy(Value id) const {
    const Derived *narrow = graph.is(id, Op::SExt) || graph.is(id, Op::ZExt) ? find(graph.operand(id, 0)) : nullptr;
    return narrow && (graph[id].op == narrow->extension || graph[id].flags != 0) ? narrow : nullptr;
  }

  bool isInvariant(Value value, Value counter) const { return value.isConstant() || value < counter; }

  /// The counters that are worth it.
  llvm::DenseMap<Value, Type *> wideTypes;

private:
  static uint8_t flagFor(Op extension) { return extension == Op::SExt ? flag::NSW : flag::NUW; }

  void findCounter(Value port) {
    if (!graph[port].type->isIntegerTy())
      return;
    uint8_t flags = flag::NSW | flag::NUW;
    for (Value next : graph.operands(port).drop_front()) {
      ArrayRef<Value> in = graph.is(next, Op::Add) ? graph.operands(next) : ArrayRef<Value>();
      bool steps =
          !in.empty() && ((in[0] == port && in[1].isConstant()) || (in[1] == port && in[0] < graph.runOf(port)));
      flags &= steps ? graph[next].flags : 0;
    }
    if (flags != 0)
      derived[port] = {port, flags & flag::NSW ? Op::SExt : Op::ZExt};
  }

  void derive(Value id) {
    for (unsigned i : {0, 1})
      if (const Derived *narrow = find(graph.operand(id, i));
          narrow && (graph[id].flags & flagFor(narrow->extension))) {
        Value other = graph.operand(id, 1 - i);
        if (graph.is(id, Op::Shl) ? other.isConstant() && i == 0
                                  : other.isConstant() || other < graph.runOf(narrow->counter)) {
          Derived same = *narrow;
          derived[id] = same;
          return;
        }
      }
  }

  const Graph &graph;
  llvm::DenseMap<Value, Derived> derived;
};

class Widener final : public Rewriter {
public:
  Widener(const Graph &source, Builder &builder, const Planner &plan) : Rewriter(source, builder), plan(plan) {}

private:
  Type *wideTypeOf(Value value) const {
    return plan.find(value) ? plan.wideTypes.lookup(plan.find(value)->counter) : nullptr;
  }

  Value widened(Value value, const Derived &like) {
    const Derived *own = plan.find(value);
    if (Value known = own && own->counter == like.counter ? wide.lookup(value) : Value())
      return known;
    return builder.cast(like.extension, map(value), plan.wideTypes.lookup(like.counter));
  }

  void defineWide(Value id, Value value, bool replacesNarrow) {
    wide[id] = value;
    if (replacesNarrow)
      define(id, builder.cast(Op::Trunc, value, source[id].type,
                              plan.find(id)->extension == Op::SExt ? flag::NSW : flag::NUW));
  }

  Value mapPassed(Value port, Value value) override {
    return wideTypeOf(port) ? widened(value, *plan.find(port)) : map(value);
  }

  void visitLabel(Value label) override {
    Rewriter::visitLabel(label);
    for (Value port : source.outputs(label))
      if (builder.isReachable() && wideTypeOf(port))
        defineWide(port, map(port), /*replacesNarrow=*/true);
  }

  bool isCounterOrNext(Value value) const {
    Value counter = plan.find(value)->counter;
    return value == counter || llvm::is_contained(source.operands(counter), value);
  }

  void visit(Value id) override {
    const Node &node = source[id];
    ArrayRef<Value> in = source.operands(id);
    builder.location = node.location;
    if (wideTypeOf(id)) {
      const Derived &own = *plan.find(id);
      Value first = widened(in[0], own);
      defineWide(id,
                 builder.binary(node.op, first, widened(in[1], own), own.extension == Op::SExt ? flag::NSW : flag::NUW),
                 isCounterOrNext(id));
      if (isCounterOrNext(id))
        return;
    } else if (plan.extendedBy(id) && wideTypeOf(in[0]) == node.type) {
      return define(id, wide.lookup(in[0]));
    } else if (node.op == Op::ICmp) {
      for (unsigned i : {0, 1}) {
        const Derived *own = wideTypeOf(in[i]) && isCounterOrNext(in[i]) ? plan.find(in[i]) : nullptr;
        // Sign extension keeps both orders, zero extension only the unsigned one.
        if (own && plan.isInvariant(in[1 - i], source.runOf(own->counter)) &&
            (own->extension == Op::SExt || !llvm::CmpInst::isSigned(node.predicate()))) {
          Value first = widened(in[0], *own);
          return define(id, builder.compare(node.predicate(), first, widened(in[1], *own)));
        }
      }
    }
    Rewriter::visit(id);
  }

  const Planner &plan;
  llvm::DenseMap<Value, Value> wide;
};

} // namespace

Progress widen(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops())
    return Progress::None;
  Planner plan(graph);
  if (plan.wideTypes.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Widener(graph, builder, plan).rewrite());
  return Progress::Settled;
}

} // namespace weir
