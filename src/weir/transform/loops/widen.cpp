// Induction variables. A counter that does not wrap, and that the loop extends to index memory, is kept at
// the wider type throughout. Its extensions go, and LLVM's back end sees addresses that simply advance.
#include "weir/analysis/loops.h"
#include "weir/builder/rewriter.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

/// How many operations lie between an extension and a counter at most.
constexpr unsigned maxDepth = 4;

uint8_t flagFor(Op extension) { return extension == Op::SExt ? flag::NSW : flag::NUW; }

/// How a value gets its wide twin.
struct Widening {
  Op extension;
  Type *type;
  bool operator==(const Widening &) const = default;
};

class WideningPlan {
public:
  explicit WideningPlan(const Graph &graph) : graph(graph) {
    for (Value id : graph.all()) {
      Op op = graph[id].op;
      if ((op != Op::SExt && op != Op::ZExt) || !graph[id].type->isIntegerTy() ||
          !graph.layout().isLegalInteger(graph[id].type->getIntegerBitWidth()))
        continue;
      // Of a number that is not negative, both extensions are the same.
      if (!(graph[id].flags & flag::NonNegative) || !tryWidening(id, Op::SExt))
        tryWidening(id, op);
    }
  }

  const Widening *find(Value value) const {
    auto found = widened.find(value);
    return found == widened.end() ? nullptr : &found->second;
  }

  /// Whether a value's extension costs nothing in the loop of a counter.
  bool extendsFreely(Value value, Value theta) const {
    return graph.is(value, Op::Load) || isInvariant(value, theta, 0);
  }

  /// Counters, and the sums and products between them and their extensions.
  llvm::DenseMap<Value, Widening> widened;
  /// The extensions that become needless.
  llvm::DenseSet<Value> extensions;

private:
  /// Also if `hoist` has yet to move it.
  bool isInvariant(Value value, Value theta, unsigned depth) const {
    return value.isConstant() || value < theta ||
           (depth < 2 && has(graph[value].op, trait::Binary) && graph[value].effects == 0 &&
            llvm::all_of(graph.operands(value), [&](Value operand) { return isInvariant(operand, theta, depth + 1); }));
  }

  bool tryWidening(Value extension, Op kind) {
    Widening how{kind, graph[extension].type};
    Value value = graph.operand(extension, 0), theta = loopOf(value, how, 0);
    if (!theta || !permit({graph, theta}, "widened a counter of {0}"))
      return false;
    mark(value, how, 0);
    extensions.insert(extension);
    return true;
  }

  bool isCounter(Value port, Op extension) const {
    std::optional<Counter> counter = graph.analysis<Loops>().counterOf(port);
    return counter && counter->isDirect && (counter->flags & flagFor(extension)) &&
           llvm::all_of(counter->addend.terms,
                        [&](const auto &term) { return weir::isInvariant(term.value, graph.runOf(port)); });
  }

  /// If a value can be computed from wide counters without wrapping, the innermost of their loops.
  Value loopOf(Value value, const Widening &how, unsigned depth) const {
    if (!value.isNode() || depth > maxDepth || (find(value) && *find(value) != how))
      return {};
    Op op = graph[value].op;
    if (op == Op::Port)
      return isCounter(value, how.extension) ? graph.runOf(value) : Value();
    if ((op != Op::Add && op != Op::Sub && op != Op::Mul && op != Op::Shl) ||
        !(graph[value].flags & flagFor(how.extension)))
      return {};
    Value a = graph.operand(value, 0), b = graph.operand(value, 1);
    if (op == Op::Shl && !b.isConstant())
      return {};
    Value first = loopOf(a, how, depth + 1), second = loopOf(b, how, depth + 1);
    if (first && second)
      return std::max(first, second);
    return first ? (extendsFreely(b, first) ? first : Value()) : second && extendsFreely(a, second) ? second : Value();
  }

  void mark(Value value, const Widening &how, unsigned depth) {
    if (!widened.try_emplace(value, how).second)
      return;
    if (graph.is(value, Op::Port)) {
      for (Value next : graph.operands(value).drop_front())
        widened.try_emplace(next, how);
      return;
    }
    for (Value operand : graph.operands(value))
      if (loopOf(operand, how, depth + 1))
        mark(operand, how, depth + 1);
  }

  const Graph &graph;
};

class Widener final : public Rewriter {
public:
  Widener(const Graph &source, Builder &builder, const WideningPlan &plan) : Rewriter(source, builder), plan(plan) {}

private:
  Value extended(Value value, const Widening &how) {
    const Widening *own = plan.find(value);
    return own && *own == how ? wide.lookup(value) : builder.cast(how.extension, map(value), how.type);
  }

  void defineWide(Value id, Value value) {
    wide[id] = value;
    define(id, builder.cast(Op::Trunc, value, source[id].type, flagFor(plan.find(id)->extension)));
  }

  Value mapPassed(Value port, Value value) override {
    return plan.find(port) ? extended(value, *plan.find(port)) : map(value);
  }

  void visitLabel(Value label) override {
    Rewriter::visitLabel(label);
    for (Value port : source.outputs(label))
      if (builder.isReachable() && plan.find(port))
        defineWide(port, map(port));
  }

  /// The theta of the counter that a value is, or is a step from.
  Value loopOfCounter(Value value) const {
    if (!plan.find(value))
      return {};
    if (source.is(value, Op::Port))
      return source.runOf(value);
    for (Value operand : source.operands(value))
      if (source.is(operand, Op::Port) && plan.find(operand) && llvm::is_contained(source.operands(operand), value))
        return source.runOf(operand);
    return {};
  }

  void visit(Value id) override {
    const Node &node = source[id];
    ArrayRef<Value> in = source.operands(id);
    builder.location = node.location;
    if (const Widening *how = plan.find(id)) {
      Value first = extended(in[0], *how);
      return defineWide(id, builder.binary(node.op, first, extended(in[1], *how), flagFor(how->extension)));
    }
    if (plan.extensions.contains(id))
      return define(id, wide.lookup(in[0]));
    for (unsigned i = 0; node.op == Op::ICmp && i < 2; ++i) {
      Value theta = loopOfCounter(in[i]);
      // Sign extension keeps both orders, zero extension only the unsigned one.
      if (const Widening *how = plan.find(in[i]);
          theta && (plan.extendsFreely(in[1 - i], theta) || plan.find(in[1 - i])) &&
          (how->extension == Op::SExt || !llvm::CmpInst::isSigned(node.predicate()))) {
        Value first = extended(in[0], *how);
        return define(id, builder.compare(node.predicate(), first, extended(in[1], *how)));
      }
    }
    Rewriter::visit(id);
  }

  const WideningPlan &plan;
  llvm::DenseMap<Value, Value> wide;
};

} // namespace

Progress passes::widen(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops())
    return Progress::None;
  WideningPlan plan(graph);
  if (plan.widened.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Widener(graph, builder, plan).rewrite());
  return Progress::Settled;
}

} // namespace weir
