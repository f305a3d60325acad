#include "weir/graph/draft.h"

#include "weir/graph/seal/seal.h"

namespace weir {

Draft::Draft(Context &context, llvm::Function &function, uint32_t expectedNodes) : NodeTable(context, function) {
  nodes.reserve(expectedNodes + function.arg_size());
  operandPool.reserve(size_t(2) * expectedNodes);
  for (llvm::Argument &argument : function.args())
    push({.op = Op::Parameter, .detail = argument.getArgNo(), .type = argument.getType()}, {});
  open(addBlock());
}

BlockId Draft::addBlock() {
  blocks.emplace_back();
  return blocks.size() - 1;
}

Value Draft::addPort(BlockId block, Type *type, ArrayRef<Value> incoming) {
  Value port = push({.op = Op::Port, .detail = block, .type = type}, incoming);
  blocks[block].ports.push_back(port);
  return port;
}

void Draft::open(BlockId block) {
  openBlock = block;
  blocks[block].body.first = Value::node(size());
}

Value Draft::close(const Node &node, ArrayRef<Value> operands) {
  Block &block = blocks[openBlock];
  block.body.last = push(node, operands);
  block.firstEdge = edges.size();
  openBlock = noIndex;
  return block.body.last;
}

EdgeId Draft::addEdge(BlockId from, BlockId to, Value output) {
  ++blocks[from].edgeCount;
  edges.push_back({from, to, blocks[to].columns++, output});
  return edges.size() - 1;
}

EdgeId Draft::jump(BlockId to, llvm::DILocation *location) {
  BlockId from = openBlock;
  close({.op = Op::Exit, .location = location});
  return addEdge(from, to);
}

Variable Draft::addVariable(Value initial, ArrayRef<Description> descriptions) {
  variables.push_back({initial, descriptions.empty() ? descriptions : context().keepAll(descriptions)});
  return Variable(variables.size() - 1);
}

void Draft::assign(Variable variable, Value value) {
  push({.op = Op::Assign, .detail = uint32_t(variable)}, value);
  if (value == variables[uint32_t(variable)].initial)
    return;
  for (auto [record, location] : variables[uint32_t(variable)].descriptions)
    push({.op = Op::Debug, .payload = record, .location = location}, value);
}

Value Draft::read(Variable variable) {
  return push({.op = Op::Read, .detail = uint32_t(variable), .type = typeOf(variables[uint32_t(variable)].initial)},
              {});
}

Value Draft::readForRecord(Variable variable) {
  Value id = read(variable);
  edit(id).flags = 1;
  return id;
}

void Draft::setOperands(Value node, ArrayRef<Value> operands) {
  Node &edited = edit(node);
  if (operands.size() > edited.operandCount) {
    edited.firstOperand = operandPool.size();
    operandPool.resize(operandPool.size() + operands.size());
  }
  edited.operandCount = operands.size();
  llvm::copy(operands, operandPool.begin() + edited.firstOperand);
}

Graph Draft::seal(DeadNodes dead) {
  Substitution substitution(size());
  Flow flow(*this, substitution);
  Layout layout(*this, flow);
  Value firstNew = all().last;
  resolveVariables(*this, layout, substitution);
  removeRedundantPorts(*this, layout, substitution);
  Liveness liveness(*this, layout, substitution, dead);
  describeNewPorts(*this, layout, liveness, firstNew);
  routeEscapingValues(*this, layout, liveness);
  if (dead == DeadNodes::Remove && !function().hasOptNone())
    postponeValues(*this, layout, liveness);
  return emit(*this, layout, liveness, substitution);
}

} // namespace weir
