// Merges the matching tails of runs that go on at the same label, or that end alike:
// gamma(f(a), f(b)) becomes f(gamma(a, b)). Nodes match by their role, the place where each is used,
// which says nothing about their values: what differs between them gets a port.
#include "weir/analysis/cost.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InlineAsm.h>

namespace weir {
namespace {

constexpr size_t maxRows = 32, maxMembers = 256, maxPorts = 32;

/// One value from each tail, all used in the same way. Equal roles never justify a replacement.
struct Role {
  SmallVector<Value, 4> members;

  bool operator==(const Role &) const = default;
  bool isUniform() const { return llvm::all_equal(members); }
};

/// One node from each tail, with the roles of its operands.
struct Row {
  Role nodes;
  SmallVector<Role, 3> operands;
};

struct Tails {
  Value target; ///< Empty if the runs return, resume or diverge.
  SmallVector<Value, 4> ends;
  SmallVector<Role, 4> payload;
  SmallVector<Row, 4> rows; ///< From the last to the first.
  SmallVector<Role, 4> inputs;
  std::optional<Label> label;
};

/// Whether an operand that differs between the tails may get a port, and loses little by it.
bool canVary(const Graph &graph, const Row &row, unsigned position) {
  Value id = row.nodes.members[0];
  const Node &node = graph[id];
  const Role &role = row.operands[position];
  if (!mayVary(graph, id, position) || node.op == Op::Generic ||
      !llvm::all_of(role.members, [&](Value value) { return mayPassThroughPort(graph, value); }))
    return false;
  if (has(node.op, trait::Calls)) {
    CallView call(graph, id);
    return position < call.arguments().size() &&
           (!call.intrinsic() || ((call.isCopy() || call.isFill()) && position < 2));
  }
  bool hasConstant = llvm::any_of(role.members, [](Value value) { return value.isConstant(); });
  // An address in a slot stays visible to alias analysis, and a constant divisor or offset stays cheap.
  if (node.op == Op::Load || (node.op == Op::Store && position == 1) || node.op == Op::Gep)
    return !hasConstant && llvm::none_of(role.members, [&](Value value) {
      return graph.is(value, Op::Gep) || graph.is(graph.addressOf(value).base, Op::Slot);
    });
  return !hasConstant || node.op == Op::Store || node.op == Op::Select ||
         (position == 0 && has(node.op, trait::Binary));
}

class Planner {
public:
  explicit Planner(const Graph &graph) : graph(graph) {
    llvm::MapVector<std::tuple<Value, unsigned, const void *, Value>, SmallVector<Value, 4>> candidates;
    for (Value end : graph.all()) {
      if (!has(graph[end].op, trait::End))
        continue;
      Value target = graph.is(end, Op::Exit) ? graph.targetOf(end) : Value(), last = nodeBefore(end);
      if (!last || graph.is(target, Op::Theta) ||
          (target && (graph.operands(target).size() < 2 || graph.outputs(target).size() > maxPorts)))
        continue;
      bool calls = has(graph[last].op, trait::Calls);
      Value callee = calls && graph.operands(last).back().isConstant() ? graph.operands(last).back() : Value();
      auto &ends =
          candidates[{target, unsigned(graph[end].op) << 8 | unsigned(graph[last].op), graph[last].type, callee}];
      if (ends.size() < maxMembers)
        ends.push_back(end);
    }
    for (auto &[key, ends] : candidates)
      if (ends.size() > 1)
        plan(Tails{std::get<0>(key), ends});
  }

  SmallVector<Tails, 4> groups;

private:
  /// The node before this in its run, other than a debug record.
  Value nodeBefore(Value id) const {
    do
      id = id.previous();
    while (graph.is(id, Op::Debug) || graph.is(id, Op::FrameJoin));
    return has(graph[id].op, trait::Label | trait::Output) || graph.is(id, Op::FrameSplit) ? Value() : id;
  }

  std::optional<Row> rowBefore(ArrayRef<Value> nodes) const {
    Row row;
    for (Value id : nodes) {
      Value node = nodeBefore(id);
      if (!node || !allows(graph, node, may::Move | may::Merge))
        return std::nullopt;
      Node shape = graph[node];
      SmallVector<Value, 8> operands(graph.operands(node));
      if (!row.nodes.members.empty()) {
        Value first = row.nodes.members[0];
        auto sameAt = [&](unsigned i, unsigned j) { return graph.operand(first, i) == operands[j] ? 1 : 0; };
        bool mayCommute = shape.op == graph[first].op && (has(shape.op, trait::Commutes) || shape.op == Op::ICmp);
        if (mayCommute &&
            (shape.detail != graph[first].detail || sameAt(0, 1) + sameAt(1, 0) > sameAt(0, 0) + sameAt(1, 1))) {
          std::swap(operands[0], operands[1]);
          shape.detail = shape.op == Op::ICmp ? llvm::CmpInst::getSwappedPredicate(shape.predicate()) : 0;
        }
        if (!haveSameShape(graph[first], shape) || !llvm::equal(graph.operands(first), operands, [&](Value a, Value b) {
              return graph.typeOf(a) == graph.typeOf(b);
            }))
          return std::nullopt;
      }
      row.nodes.members.push_back(node);
      row.operands.resize(operands.size());
      for (auto [role, operand] : llvm::zip(row.operands, operands))
        role.members.push_back(operand);
    }
    return row;
  }

  /// Replaces a row's own role among the inputs by those of its operands, if each of its nodes has just that role.
  static bool absorb(const Row &row, SmallVectorImpl<Role> &inputs) {
    llvm::erase(inputs, row.nodes);
    for (const Role &input : inputs)
      for (auto [member, node] : llvm::zip(input.members, row.nodes.members))
        if (member == node)
          return false;
    for (const Role &operand : row.operands)
      if (!llvm::is_contained(inputs, operand))
        inputs.push_back(operand);
    return true;
  }

  void plan(Tails tails) {
    ArrayRef<Value> ends = tails.ends;
    tails.payload.resize(tails.target ? graph.outputs(tails.target).size() : graph[ends[0]].operandCount);
    for (auto [i, role] : llvm::enumerate(tails.payload)) {
      for (Value end : ends)
        role.members.push_back(tails.target ? graph.passed(end, graph.outputs(tails.target)[i])
                                            : graph.operand(end, i));
      if (!llvm::is_contained(tails.inputs, role))
        tails.inputs.push_back(role);
    }
    auto portsOf = [](ArrayRef<Role> roles) {
      return int(llvm::count_if(roles, [](const Role &role) { return !role.isUniform(); }));
    };
    // A port may cost a move on each path, and a label of the tails' own costs a jump.
    int count = int(ends.size()), gain = tails.target && graph.operands(tails.target).size() == ends.size() ? 0 : -1,
        best = 0;
    int portsBefore = portsOf(tails.inputs);
    SmallVector<Row, 4> rows;
    SmallVector<Role, 4> inputs = tails.inputs, mustGo;
    while (rows.size() < maxRows) {
      std::optional<Row> row = rowBefore(rows.empty() ? ends : ArrayRef(rows.back().nodes.members));
      if (!row || !absorb(*row, inputs))
        break;
      Value first = row->nodes.members[0];
      llvm::erase(mustGo, row->nodes);
      for (auto [position, role] : llvm::enumerate(row->operands))
        if (!role.isUniform() && !canVary(graph, *row, position))
          mustGo.push_back(role);
      // A call's arguments have to be moved into place anyway.
      bool calls = has(graph[first].op, trait::Calls) && !CallView(graph, first).intrinsic();
      gain +=
          int(calls ? 1 + row->operands.size()
                    : sizeOf(graph, first) + (has(graph[first].op, trait::Binary) && graph[first].effects ? 2 : 0)) *
          (count - 1);
      rows.push_back(std::move(*row));
      int net = gain - std::max(portsOf(inputs) - portsBefore, 0) * count;
      if (mustGo.empty() && net > best) {
        best = net;
        tails.rows = rows;
        tails.inputs = inputs;
      }
    }
    if (best <= 0 && !rows.empty())
      missed({graph, rows[0].nodes.members[0]},
             "did not sink {0} below its branch: what differs between the arms costs more than it saves");
    if (best > 0 && permit({graph, rows[0].nodes.members[0]}, "sank {0} below the branch whose arms end alike"))
      groups.push_back(std::move(tails));
  }

  const Graph &graph;
};

class Sinker final : public Rewriter {
public:
  Sinker(const Graph &source, Builder &builder, MutableArrayRef<Tails> groups) : Rewriter(source, builder) {
    for (Tails &tails : groups) {
      groupsAt[tails.target].push_back(&tails);
      for (auto [member, first] : llvm::enumerate(tails.rows.back().nodes.members))
        starts[first] = {&tails, member};
    }
  }

private:
  void sweep() override {
    Rewriter::sweep();
    addMerged({});
  }

  void visitLabel(Value label) override {
    // A loop must be closed before what leaves it is built on.
    closeLoopBefore(label);
    addMerged(label);
    Rewriter::visitLabel(label);
  }

  void visit(Value id) override {
    auto start = starts.find(id);
    if (start == starts.end())
      return Rewriter::visit(id);
    auto [tails, member] = start->second;
    tails->label = tails->label ? tails->label : builder.addLabel();
    SmallVector<Value, 8> passed;
    for (const Role &input : tails->inputs)
      passed.push_back(map(input.members[member]));
    builder.jump(*tails->label, passed);
  }

  void addMerged(Value target) {
    for (const Tails *tails : groupsAt.lookup(target)) {
      SmallVector<Value, 8> values;
      if (!tails->label || !builder.enter(*tails->label, values))
        continue;
      SmallVector<Role, 8> roles(ArrayRef(tails->inputs));
      auto valuesOf = [&](ArrayRef<Role> wanted) {
        return SmallVector<Value, 8>(
            llvm::map_range(wanted, [&](const Role &role) { return values[llvm::find(roles, role) - roles.begin()]; }));
      };
      for (const Row &row : llvm::reverse(tails->rows)) {
        if (!builder.isReachable())
          break;
        Value value = builder.add(mergeTwins(source, row.nodes.members), valuesOf(row.operands));
        values.push_back(value);
        roles.push_back(row.nodes);
      }
      if (builder.isReachable())
        target ? builder.jump(labelOf(target), valuesOf(tails->payload))
               : builder.end(mergeTwins(source, tails->ends), valuesOf(tails->payload));
    }
  }

  llvm::DenseMap<Value, SmallVector<Tails *, 1>> groupsAt;
  llvm::DenseMap<Value, std::pair<Tails *, size_t>> starts;
};

} // namespace

Progress passes::sink(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.isStraight())
    return Progress::None;
  Planner plan(graph);
  if (plan.groups.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Sinker(graph, builder, plan.groups).rewrite());
  return Progress::Open;
}

} // namespace weir
