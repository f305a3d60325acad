// Code that occurs several times moves into a function of its own. A candidate is a row of statements of one region,
// where a statement is a node with effects, or a gamma or theta that no exit leaves, with the nodes before it.
// At most one of its values may be used afterwards. The rows that save most are taken first.
#include "weir/analysis/conventions.h"
#include "weir/analysis/cost.h"
#include "weir/analysis/frequency.h"
#include "weir/analysis/pattern.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/inline/policy.h"
#include "weir/transform/ipo/new_function.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/Support/xxhash.h>

namespace weir {
namespace {

using llvm::Attribute;

constexpr unsigned maxStatements = 8, maxRowNodes = 96;
constexpr size_t maxInputs = 4;
/// Unless size is all that counts, only code that is guessed to run less often than this pays for a call.
constexpr float maxHeat = 0.5F;

struct Row {
  Symbol *host;
  NodeRange nodes;
  Value output;
};

/// Equal rows.
struct Class {
  int size, callSize, frameSize;
  SmallVector<Row, 1> rows = {};

  int saving() const { return int(rows.size()) * (size - callSize) - size - frameSize; }
};

class RowFinder {
public:
  RowFinder(Symbol &host, const Recursion &recursion, llvm::MapVector<uint64_t, Class> &classes)
      : host(host), graph(*host.graph), recursion(recursion), classes(classes), lastUse(graph.size(), Graph::entry),
        settings(settingsOf(graph.function())) {
    graph.forEachUse([&](Value user, unsigned /*position*/, Value operand) {
      if (operand.isNode())
        lastUse[operand] = std::max(lastUse[operand], user < operand ? graph.region(graph.runOf(user)).last : user);
    });
  }

  void addRowsFrom(Value first) {
    Pattern pattern(graph, first, Pattern::Purpose::Outlining);
    bool calls = false;
    for (unsigned count = 0; count < maxStatements; ++count) {
      Value from = pattern.range.last, last = endOfStatement(from, maxRowNodes - pattern.code.size());
      if (!last || !pattern.extendTo(last) || pattern.inputs.size() > maxInputs)
        return;
      calls |= llvm::any_of(NodeRange{from, last}, [&](Value id) { return graph.is(id, Op::Call); });
      auto isOutput = [&](Value id) { return lastUse[id] >= last; };
      if (llvm::count_if(pattern.code, isOutput) > 1)
        continue;
      const Value *output = llvm::find_if(pattern.code, isOutput);
      if (output != pattern.code.end() && !isPassable(graph.function(), graph.typeOf(*output)))
        continue;
      // A row that makes no call yet costs its host the registers that one clobbers.
      auto inputs = int(pattern.inputs.size());
      int callSize = int(sizeOfCall(inputs)) + (calls ? 0 : 2);
      int frameSize = calls ? int(sizeOfFrame) + 2 * inputs * int(sizeOfMove) : 2;
      Class fresh{int(pattern.size), callSize, frameSize};
      if (fresh.size <= fresh.callSize)
        continue;
      uint64_t hash = llvm::hash_combine(
          llvm::xxh3_64bits({reinterpret_cast<const uint8_t *>(pattern.words.data()), pattern.words.size_in_bytes()}),
          output - pattern.code.begin(), llvm::DenseMapInfo<llvm::AttributeSet>::getHashValue(settings));
      classes.try_emplace(hash >> 1, fresh)
          .first->second.rows.push_back({&host, pattern.range, output == pattern.code.end() ? Value() : *output});
    }
  }

  /// Where the statement from a node on ends; nothing if it cannot be moved, or has more nodes than allowed.
  Value endOfStatement(Value id, size_t allowed) const {
    NodeRange structure;
    for (; allowed > 0; --allowed, id = id.next()) {
      id = graph.skipRecords(id);
      const Node &node = graph[id];
      if (!structure.contains(id) && (node.op == Op::Theta || has(node.op, trait::Gamma)))
        structure = graph.wholeOf(id);
      bool isInside = structure.contains(id);
      if (node.op == Op::Exit
              ? !structure.contains(graph.targetOf(id))
              : (has(node.op, trait::End) && !(isInside && node.op == Op::Unreachable)) || node.op == Op::Invoke ||
                    node.op == Op::FrameJoin || (!isInside && has(node.op, trait::Label)) ||
                    (node.op == Op::Call && recursion.leadsBack(graph, id)))
        return {};
      if (isInside ? id.next() == structure.last : (node.effects & effect::Successor) != 0)
        return isInside && graph.operands(graph.joinOf(structure.first)).empty() ? Value() : id.next();
    }
    return {};
  }

private:
  Symbol &host;
  const Graph &graph;
  const Recursion &recursion;
  llvm::MapVector<uint64_t, Class> &classes;
  NodeMap<Value> lastUse;
  llvm::AttributeSet settings;
};

/// Another module's copy of an inline function may be the one that is linked, and this one's parts would be wasted.
bool isHost(const Symbol &lambda) {
  return lambda.isOptimizable() && lambda.global->hasExactDefinition() && mayDelegate(*lambda.function()) &&
         !lambda.graph->callsReturnsTwice();
}

void findRows(Workspace &workspace, Symbol &host, llvm::MapVector<uint64_t, Class> &classes) {
  const Graph &graph = *host.graph;
  RowFinder finder(host, workspace.recursion(), classes);
  bool onlyCold = !graph.function().hasMinSize() && workspace.level != Level::Oz;
  float heat = workspace.inlining->heat.of(graph.function());
  bool startsStatement = true;
  for (Value id : graph.code({graph.slots().last, graph.all().last})) {
    const Node &node = graph[id];
    if (has(node.op, trait::Output))
      continue;
    if (startsStatement && !has(node.op, trait::Label) &&
        (!onlyCold || graph.analysis<Frequencies>().of(id) * heat < maxHeat))
      finder.addRowsFrom(id);
    startsStatement = has(node.op, trait::Label) || (node.effects & effect::Successor) != 0;
  }
}

class RowCopier final : public Rewriter {
public:
  RowCopier(ArrayRef<const Pattern *> twins, Builder &builder) : Rewriter(*twins[0]->graph, builder), twins(twins) {}

  void run(Value output) {
    for (auto [position, input] : llvm::enumerate(twins[0]->inputs))
      define(input, Draft::parameter(position));
    sweepOver(twins[0]->range);
    Value result = output ? map(output) : Value();
    if (builder.isReachable())
      builder.end({.op = Op::Return, .location = builder.location}, result ? ArrayRef(result) : ArrayRef<Value>());
  }

private:
  void visit(Value id) override {
    if (!source.is(id, Op::Debug))
      Rewriter::visit(id);
  }

  /// The code is no longer that of any one line.
  Node adapt(Value id) override {
    Node node = source[id];
    node.location = nowhereIn(builder.draft.function());
    node.attachments = commonAttachments(twins, id);
    if (node.op == Op::Theta)
      node.payload = builder.context().keep(LoopShape{nullptr, node.loop().isIrreducible});
    return node;
  }

  ArrayRef<const Pattern *> twins;
};

struct Replacement {
  Row row;
  SmallVector<Value, 4> inputs;
  llvm::Function *callee;
};
/// By the first node of each row.
using Replacements = llvm::DenseMap<Value, Replacement>;

class RowReplacer final : public Rewriter {
public:
  RowReplacer(const Graph &source, Builder &builder, const Replacements &replacements)
      : Rewriter(source, builder), replacements(replacements) {}

private:
  void visit(Value id) override {
    auto found = replacements.find(id);
    if (found == replacements.end())
      return Rewriter::visit(id);
    const auto &[row, inputs, callee] = found->second;
    SmallVector<Value, 5> operands(llvm::map_range(inputs, [&](Value input) { return map(input); }));
    operands.push_back(builder.context().constant(callee));
    llvm::DILocation *location = source[id].location ? source[id].location : nowhereIn(source.function());
    Value result = builder.add(callOf(builder.context(), *callee, location), operands);
    if (row.output)
      define(row.output, result);
    cursor = row.nodes.last.previous();
    for (Value record : row.nodes)
      if (source.is(record, Op::Debug) && source.regionOf(record) == source.regionOf(id))
        Rewriter::visit(record);
  }

  const Replacements &replacements;
};

class Outliner {
public:
  explicit Outliner(Workspace &workspace) : workspace(workspace) {}

  void outline(Class &equals) {
    // Equal hashes are no proof, and rows may overlap each other or those taken before.
    SmallVector<Pattern, 2> patterns;
    Row first = {}, previous = {};
    llvm::erase_if(equals.rows, [&](const Row &row) {
      const llvm::BitVector &isTaken = hosts[row.host].isTaken;
      if ((previous.host == row.host && previous.nodes.contains(row.nodes.first)) ||
          (!isTaken.empty() && isTaken.find_first_in(row.nodes.first.index(), row.nodes.last.index()) >= 0))
        return true;
      Pattern pattern(*row.host->graph, row.nodes.first, Pattern::Purpose::Outlining);
      pattern.extendTo(row.nodes.last);
      if (first.host &&
          (pattern.words != patterns[0].words || placeOf(row.output, pattern) != placeOf(first.output, patterns[0]) ||
           settingsOf(*row.host->function()) != settingsOf(*first.host->function())))
        return true;
      patterns.push_back(std::move(pattern));
      first = first.host ? first : row;
      previous = row;
      return false;
    });
    if (equals.saving() <= 0 ||
        !permit({*first.host->graph, first.nodes.first}, "moved repeated code from {0} on into a function"))
      return;
    llvm::Function &callee = makeFunction(first, patterns);
    for (auto [row, pattern] : llvm::zip(equals.rows, patterns)) {
      Host &host = hosts[row.host];
      host.isTaken.resize(row.host->graph->size());
      host.isTaken.set(row.nodes.first.index(), row.nodes.last.index());
      host.replacements.try_emplace(row.nodes.first, Replacement{row, pattern.inputs, &callee});
    }
  }

  void rewriteHosts() {
    for (auto &[lambda, host] : hosts) {
      if (host.replacements.empty())
        continue;
      Builder builder(*lambda->graph, workspace.analyses, Builder::Mode::Verbatim);
      lambda->setGraph(RowReplacer(*lambda->graph, builder, host.replacements).rewrite());
      workspace.program.updateReferences(*lambda);
    }
  }

private:
  struct Host {
    llvm::BitVector isTaken;
    Replacements replacements;
  };

  static uint32_t placeOf(Value output, const Pattern &pattern) { return output ? pattern.placeOf(output) : noIndex; }

  llvm::Function &makeFunction(const Row &row, ArrayRef<Pattern> patterns) {
    const Graph &graph = *row.host->graph;
    llvm::LLVMContext &context = graph.context().llvm();
    SmallVector<Type *, 4> types(llvm::map_range(patterns[0].inputs, [&](Value input) { return graph.typeOf(input); }));
    auto *type =
        llvm::FunctionType::get(row.output ? graph.typeOf(row.output) : Type::getVoidTy(context), types, false);
    Symbol &lambda = addFunctionLike(workspace.program, graph.function(), ".outlined", type,
                                     llvm::AttributeList::get(context, settingsOf(graph.function()), {}, {}));
    lambda.function()->setPersonalityFn(nullptr);
    lambda.function()->addFnAttr(Attribute::MinSize);
    lambda.function()->addFnAttr(Attribute::NoInline);
    SmallVector<const Pattern *, 2> twins(llvm::make_pointer_range(patterns));
    Builder builder(graph, *lambda.function(), workspace.analyses, Builder::Mode::Verbatim);
    RowCopier(twins, builder).run(row.output);
    lambda.setGraph(builder.finish());
    workspace.program.updateReferences(lambda);
    passes::attributes(workspace, {{&lambda}, /*isRecursive=*/false});
    return *lambda.function();
  }

  Workspace &workspace;
  llvm::MapVector<Symbol *, Host> hosts;
};

} // namespace

void passes::outline(Workspace &workspace) {
  llvm::MapVector<uint64_t, Class> classes;
  for (Symbol &lambda : workspace.program.symbols)
    if (isHost(lambda))
      findRows(workspace, lambda, classes);
  SmallVector<Class *, 0> worthwhile;
  for (auto &[hash, equals] : classes)
    if (equals.saving() > 0)
      worthwhile.push_back(&equals);
  llvm::sort(worthwhile, [](Class *a, Class *b) { return std::pair(b->saving(), a) < std::pair(a->saving(), b); });
  Outliner outliner(workspace);
  for (Class *equals : worthwhile)
    outliner.outline(*equals);
  outliner.rewriteHosts();
  // An input may point into a variable that was private.
  workspace.analyses.globals.analyze(workspace.program);
}

} // namespace weir
