// Reorders the terms of a sum, a product or a bitwise operation, where that gains something:
//  - terms cancel, repeat or share a factor, or several are constants;
//  - several are invariant in a loop, and can be combined before it;
//  - two of them are combined elsewhere too;
//  - the term that arrives last is not combined last.
// The new operations have no flags, so an expression that gains nothing stays as it is. Floats need fast-math flags.
#include "weir/analysis/cost.h"
#include "weir/analysis/loops.h"
#include "weir/builder/rewriter.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

constexpr size_t maxTerms = 32, maxTermsPaired = 8;
/// A value that the last iteration has computed comes about this late, in cycles.
constexpr uint32_t carriedDelay = 8, minCyclesSaved = 2;

struct Term {
  Value value;
  bool isSubtracted = false;
  uint32_t position = 0; ///< Breaks ties in sorting.
};

struct Expression {
  Value root;
  Op op; ///< A difference counts as a sum.
  uint8_t flags;
  SmallVector<Term, 4> terms = {};
  SmallVector<Value, 4> operations = {};
  Value factor = {}; ///< One that several terms share.
};

Op familyOf(const Graph &graph, Value id) {
  const Node &node = graph[id];
  if (node.op == Op::FAdd || node.op == Op::FSub || node.op == Op::FMul)
    return (node.flags & flag::reorderable) != flag::reorderable ? Op::Generic
           : node.op == Op::FMul                                 ? Op::FMul
                                                                 : Op::FAdd;
  bool isInteger = (has(node.op, trait::Associates) || node.op == Op::Sub) && !node.type->isIntOrIntVectorTy(1);
  return !isInteger ? Op::Generic : node.op == Op::Sub ? Op::Add : node.op;
}

class ExpressionFinder {
public:
  explicit ExpressionFinder(const Graph &graph) : graph(graph), loops(graph.analysis<Loops>()) {}

  SmallVector<Expression, 0> run() {
    findExpressions();
    if (llvm::any_of(all, [](const Expression &expression) { return expression.terms.size() > 2; }))
      estimateArrivals();
    for (const Expression &expression : all)
      forEachPair(expression, [&](const Pair &pair, size_t, size_t) { ++pairs[pair]; });
    llvm::erase_if(all, [&](Expression &expression) {
      bool gains = expression.terms.size() < 3 ? findFactor(expression) : reorder(expression);
      return !gains || !permit({graph, expression.root}, "reordered the terms of {0}");
    });
    return std::move(all);
  }

private:
  using Pair = std::tuple<Value, Value, Value, uint8_t>;

  void findExpressions() {
    NodeMap<bool> isTaken(graph.size(), false);
    for (Value id = graph.all().last.previous(); id != Graph::entry; id = id.previous()) {
      // The flags of what is extended keep addresses affine.
      if ((graph.is(id, Op::SExt) || (graph.is(id, Op::ZExt) && graph[id].flags != 0)) && graph.operand(id, 0).isNode())
        isExtended.insert(graph.operand(id, 0));
      Op op = has(graph[id].op, trait::Binary) && !isTaken[id] ? familyOf(graph, id) : Op::Generic;
      if (op == Op::Generic)
        continue;
      Expression expression{id, op, graph[id].flags};
      gather(expression, {id});
      for (Value operation : expression.operations)
        isTaken[operation] = true;
      if (!isExtended.contains(id) || !loops.innermostAround(id))
        all.push_back(std::move(expression));
    }
  }

  void gather(Expression &expression, Term term) const {
    Value id = term.value;
    bool isPart =
        id == expression.root || (id.isNode() && graph[id].uses == 1 && familyOf(graph, id) == expression.op &&
                                  graph.runOf(id) == graph.runOf(expression.root));
    if (!isPart || expression.operations.size() + 1 == maxTerms)
      return expression.terms.push_back({id, term.isSubtracted, uint32_t(expression.terms.size())});
    expression.operations.push_back(id);
    expression.flags &= graph[id].flags;
    gather(expression, {graph.operand(id, 0), term.isSubtracted});
    gather(expression, {graph.operand(id, 1), term.isSubtracted != (graph.is(id, Op::Sub) || graph.is(id, Op::FSub))});
  }

  void estimateArrivals() {
    arrivals.grow(graph.size(), 0);
    for (Value id : graph.code()) {
      if (graph.is(id, Op::Port) && graph.is(graph.runOf(id), Op::Theta))
        arrivals[id] = loops.strideOf(id, graph.runOf(id)) ? 0 : carriedDelay;
      if (!graph[id].hasValue() || has(graph[id].op, trait::Output))
        continue;
      for (Value operand : graph.operands(id))
        arrivals[id] = std::max(arrivals[id], arrivalOf(operand, id));
      arrivals[id] += costOf(graph, id).latency;
    }
  }

  bool isInvariantAt(Value value, Value user, unsigned depth = 0) const {
    Value theta = loops.innermostAround(user);
    if (!theta || isInvariant(value, theta))
      return bool(theta) || value.isConstant();
    return depth < 2 && graph[value].effects == 0 && has(graph[value].op, trait::Binary | trait::Cast) &&
           llvm::all_of(graph.operands(value), [&](Value operand) { return isInvariantAt(operand, user, depth + 1); });
  }

  uint32_t arrivalOf(Value value, Value user) const {
    return value.isConstant() || loops.innermostAround(value) != loops.innermostAround(user) ? 0 : arrivals[value];
  }

  template <typename Visit> void forEachPair(const Expression &expression, Visit visit) const {
    ArrayRef<Term> terms = expression.terms;
    for (size_t j = 1; j < terms.size() && terms.size() <= maxTermsPaired; ++j)
      for (size_t i = 0; i < j; ++i)
        if (!terms[i].isSubtracted && !terms[j].isSubtracted && terms[i].value.isNode() && terms[j].value.isNode())
          visit(Pair{std::min(terms[i].value, terms[j].value), std::max(terms[i].value, terms[j].value),
                     graph.runOf(expression.root), uint8_t(expression.op)},
                i, j);
  }

  bool findFactor(Expression &expression) const {
    Op product = expression.op == Op::Add ? Op::Mul : Op::FMul;
    llvm::SmallDenseSet<Value, 8> factors;
    for (auto [value, isSubtracted, position] :
         expression.op == Op::Add || expression.op == Op::FAdd ? ArrayRef(expression.terms) : ArrayRef<Term>())
      if (value.isNode() && graph[value].uses == 1 && familyOf(graph, value) == product &&
          graph.runOf(value) == graph.runOf(expression.root) && graph.operand(value, 0) != graph.operand(value, 1))
        for (Value factor : graph.operands(value))
          if (!factors.insert(factor).second)
            expression.factor = factor;
    return bool(expression.factor);
  }

  /// Sorts the terms. Returns whether to combine them in that order gains anything.
  bool reorder(Expression &expression) const {
    Value root = expression.root;
    SmallVectorImpl<Term> &terms = expression.terms;
    // A constant goes last, where an address or an instruction can take it in.
    bool isFloat = graph[root].type->isFPOrFPVectorTy();
    auto rankOf = [&](const Term &term) {
      unsigned kind = term.value.isConstant() && !isFloat ? 2 : isInvariantAt(term.value, root) ? 0 : 1;
      return std::tuple(kind, arrivalOf(term.value, root), term.value.isNode() ? term.value.index() : noIndex,
                        term.position);
    };
    llvm::sort(terms, [&](const Term &a, const Term &b) { return rankOf(a) < rankOf(b); });
    bool repeats = expression.op != Op::Mul && expression.op != Op::FMul &&
                   llvm::any_of(llvm::zip(terms, llvm::drop_begin(terms)),
                                [](auto both) { return std::get<0>(both).value == std::get<1>(both).value; });
    if (findFactor(expression) || repeats ||
        llvm::count_if(terms, [](const Term &term) { return term.value.isConstant(); }) > 1)
      return true;
    size_t invariants = llvm::count_if(terms, [&](const Term &term) { return std::get<0>(rankOf(term)) == 0; });
    size_t hoistable = llvm::count_if(expression.operations, [&](Value id) { return isInvariantAt(id, root); });
    if (invariants > hoistable + 1 && invariants < terms.size())
      return true;
    return putCommonPairFirst(expression) || savesCycles(expression);
  }

  bool putCommonPairFirst(Expression &expression) const {
    SmallVectorImpl<Term> &terms = expression.terms;
    std::pair<size_t, size_t> best;
    uint32_t most = 1;
    forEachPair(expression, [&](const Pair &pair, size_t i, size_t j) {
      if (pairs.lookup(pair) > most) {
        most = pairs.lookup(pair);
        best = {i, j};
      }
    });
    if (most == 1)
      return false;
    std::rotate(terms.begin(), terms.begin() + best.first, terms.begin() + best.first + 1);
    std::rotate(terms.begin() + 1, terms.begin() + best.second, terms.begin() + best.second + 1);
    return true;
  }

  bool savesCycles(Expression &expression) const {
    SmallVectorImpl<Term> &terms = expression.terms;
    if (terms.size() > maxTermsPaired)
      return false;
    // Beside a late term, a constant is early.
    if (terms.back().value.isConstant() && terms.size() > 3)
      std::rotate(terms.begin() + 1, terms.end() - 1, terms.end());
    uint32_t arrival = arrivalOf(terms[0].value, expression.root);
    for (const Term &term : llvm::drop_begin(terms))
      arrival = std::max(arrival, arrivalOf(term.value, expression.root)) + costOf(graph, expression.root).latency;
    return arrival + minCyclesSaved <= arrivals[expression.root];
  }

  const Graph &graph;
  const Loops &loops;
  SmallVector<Expression, 0> all;
  NodeMap<uint32_t> arrivals;
  llvm::DenseSet<Value> isExtended;
  llvm::DenseMap<Pair, uint32_t> pairs;
};

class Reassociator final : public Rewriter {
public:
  Reassociator(const Graph &source, Builder &builder, ArrayRef<Expression> expressions) : Rewriter(source, builder) {
    for (const Expression &expression : expressions) {
      for (Value operation : expression.operations)
        replaced[operation] = &expression;
    }
  }

private:
  void visit(Value id) override {
    const Expression *expression = has(source[id].op, trait::Binary) ? replaced.lookup(id) : nullptr;
    if (!expression)
      return Rewriter::visit(id);
    builder.location = source[id].location;
    if (id == expression->root)
      define(id, build(*expression));
    else if (!expression->factor && !expression->terms[0].isSubtracted)
      combineThoseBefore(id, *expression);
  }

  uint8_t flagsOf(const Expression &expression) const {
    return source[expression.root].type->isFPOrFPVectorTy() ? expression.flags : 0;
  }

  /// Terms are combined as soon as their order allows, or all would be alive at the root.
  void combineThoseBefore(Value id, const Expression &expression) {
    Partial &partial = partials[expression.root];
    SmallVector<Term, 8> terms(partial.value ? 1 : 0, {partial.value});
    for (const Term &term : ArrayRef(expression.terms).drop_front(partial.taken)) {
      if (term.value.isNode() && term.value > id)
        break;
      terms.push_back({map(term.value), term.isSubtracted});
      ++partial.taken;
    }
    if (!terms.empty())
      partial.value = combine(expression.op, terms, flagsOf(expression));
  }

  Value build(const Expression &expression) {
    bool isFloat = source[expression.root].type->isFPOrFPVectorTy();
    uint8_t flags = flagsOf(expression);
    Op product = isFloat ? Op::FMul : Op::Mul;
    Partial partial = partials.lookup(expression.root);
    SmallVector<Term, 8> terms(partial.value ? 1 : 0, {partial.value}), cofactors;
    for (auto [value, isSubtracted, position] : ArrayRef(expression.terms).drop_front(partial.taken)) {
      bool hasFactor = expression.factor && value.isNode() && source[value].uses == 1 &&
                       familyOf(source, value) == product && !replaced.contains(value) &&
                       llvm::is_contained(source.operands(value), expression.factor);
      if (hasFactor)
        cofactors.push_back(
            {map(source.operand(value, source.operand(value, 0) == expression.factor ? 1 : 0)), isSubtracted});
      else
        terms.push_back({map(value), isSubtracted});
      flags &= hasFactor && isFloat ? source[value].flags : flags;
    }
    if (!cofactors.empty())
      terms.insert(terms.begin(),
                   {builder.binary(product, combine(expression.op, cofactors, flags), map(expression.factor), flags)});
    return combine(expression.op, terms, flags);
  }

  /// Equal terms stand side by side.
  SmallVector<Term, 8> mergeEqual(Op op, ArrayRef<Term> terms, uint8_t flags) {
    SmallVector<Term, 8> merged;
    Type *type = builder.draft.typeOf(terms[0].value);
    while (!terms.empty()) {
      ArrayRef<Term> equal = terms.take_while([&](const Term &term) { return term.value == terms[0].value; });
      auto times =
          int64_t(equal.size()) - 2 * llvm::count_if(equal, [](const Term &term) { return term.isSubtracted; });
      Value value = equal[0].value;
      if (equal.size() > 1 && op == Op::Add)
        merged.push_back({builder.binary(Op::Mul, value, builder.context().integer(type, times))});
      else if (equal.size() > 1 && op == Op::FAdd && times != 0)
        merged.push_back({builder.binary(
            Op::FMul, value, builder.context().constant(llvm::ConstantFP::get(type, double(times))), flags)});
      else if (op == Op::Xor || op == Op::And || op == Op::Or)
        merged.push_back({op == Op::Xor && times % 2 == 0 ? builder.context().zero(type) : value});
      else
        llvm::append_range(merged, equal);
      terms = terms.drop_front(equal.size());
    }
    return merged;
  }

  Value combine(Op op, ArrayRef<Term> given, uint8_t flags) {
    SmallVector<Term, 8> terms = mergeEqual(op, given, flags);
    Op difference = op == Op::Add ? Op::Sub : Op::FSub;
    Term sum = terms[0];
    for (const Term &term : llvm::drop_begin(terms))
      if (sum.isSubtracted && !term.isSubtracted)
        sum = {builder.binary(difference, term.value, sum.value, flags)};
      else
        sum.value =
            builder.binary(sum.isSubtracted == term.isSubtracted ? op : difference, sum.value, term.value, flags);
    return sum.isSubtracted
               ? builder.binary(difference, builder.context().zero(builder.draft.typeOf(sum.value)), sum.value, flags)
               : sum.value;
  }

  /// The first terms of an expression, combined.
  struct Partial {
    Value value;
    size_t taken = 0;
  };

  llvm::DenseMap<Value, const Expression *> replaced;
  llvm::DenseMap<Value, Partial> partials; ///< By root.
};

} // namespace

Progress passes::reassociate(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  SmallVector<Expression, 0> expressions = ExpressionFinder(graph).run();
  if (expressions.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Reassociator(graph, builder, expressions).rewrite());
  return Progress::Settled;
}

} // namespace weir
