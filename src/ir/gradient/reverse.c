/* The reverse sweep: each instruction, from the last, hands its adjoint on to its operands. */
#include "gradient.h"

static IrType adjoint_type(Job *job, IrType type) {
    return size_of(job, type) == 8 ? job->f64 : job->f32;
}

static IrValue adjoint_variable(Gradient *g, Primal *primal) {
    return variable_for(g, &primal->adjoint, adjoint_type(g->job, llvm.TypeOf(primal->value)));
}

static void add_adjoint(Gradient *g, IrValue value, IrValue more) {
    if (!is_active(g, value)) return;
    IrValue variable = adjoint_variable(g, primal_of(g, value)), sum = read_variable(g, variable);
    more = llvm.BuildFPCast(g->job->builder, more, llvm.TypeOf(sum), "");
    write_variable(g, variable, FORMULA(g, "x + y", sum, more));
}

/* It is zero again for the trip before. */
static IrValue take_adjoint(Gradient *g, Primal *primal) {
    IrValue adjoint = read_variable(g, adjoint_variable(g, primal));
    clear_variable(g, primal->adjoint);
    return adjoint;
}

/* A value that is not used hands on nothing, even where its slope is infinite. */
static void reverse_operand(Gradient *g, IrValue instruction, unsigned operand, IrValue adjoint) {
    IrValue used[4] = {0}, own = llvm.GetOperand(instruction, operand);
    slope_operands(g->job, instruction, operand, used);
    for (size_t i = 0; i < COUNT_OF(used); i++)
        used[i] = used[i] ? primal_value(g, used[i]) : adjoint;
    IrValue slope = build_formula(g->job, slope_of(g->job, instruction, operand), build_maths, used,
                                  COUNT_OF(used));
    add_adjoint(
        g, own,
        FORMULA(g, llvm.IsAConstant(slope) ? "x * y" : "if(oeq(x, 0), 0, x * y)", adjoint, slope));
}

static void reverse_instruction(Gradient *g, Primal *primal) {
    IrValue value = primal->value, adjoint = take_adjoint(g, primal);
    unsigned opcode = opcode_of(value);
    if (opcode == IR_LOAD) {
        add_to_shadow(g, primal, adjoint);
    } else if (opcode == IR_PHI) {
        write_variable(g, variable_for(g, &primal->arriving_adjoint, llvm.TypeOf(adjoint)),
                       adjoint);
    } else if (opcode == IR_SELECT) {
        IrValue condition = primal_value(g, llvm.GetOperand(value, 0));
        add_adjoint(g, llvm.GetOperand(value, 1), FORMULA(g, "if(y, x, 0)", adjoint, condition));
        add_adjoint(g, llvm.GetOperand(value, 2), FORMULA(g, "if(y, 0, x)", adjoint, condition));
    } else if (!slope_of(g->job, value, 0)) { /* a cast */
        add_adjoint(g, llvm.GetOperand(value, 0), adjoint);
    } else {
        for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(value); i++)
            if (is_active(g, llvm.GetOperand(value, i))) reverse_operand(g, value, i, adjoint);
    }
}

static void reverse_edges(Gradient *g, const Section *from) {
    for (size_t i = 0; i < from->node->succs.count; i++) {
        IrBlock to = from->node->succs.items[i]->block;
        if (i && to == from->node->succs.items[0]->block) break;
        FOR_IN_BLOCK (phi, to) {
            if (opcode_of(phi) != IR_PHI) break;
            if (!is_active(g, phi) || !is_active(g, incoming_from(phi, from))) continue;
            IrValue adjoint = variable_for(g, &primal_of(g, phi)->arriving_adjoint,
                                           adjoint_type(g->job, llvm.TypeOf(phi)));
            add_adjoint(
                g, incoming_from(phi, from),
                FORMULA(g, "if(y, x, 0)", read_variable(g, adjoint), takes_edge(g, from, to)));
        }
    }
}

static void reverse_sync(Gradient *g, Primal *sync, IrValue runs) {
    take_position(g, sync->value);
    if (sync->sync <= SYNC_WARP && g->reverses_barriers)
        build_sync(g, sync->sync != SYNC_WARP, false);
    if (!sync->is_active) return;
    const IrValue *x = arguments_of(g->job, sync->value).items;
    if (!runs) runs = llvm.ConstAllOnes(g->job->i1);
    IrValue own = read_variable(g, adjoint_variable(g, sync));
    write_variable(g, sync->adjoint, FORMULA(g, "if(y, 0, x)", own, runs));
    IrValue sum = call_typed(g->job, "unshuffle",
                             VALUES(own, primal_value(g, x[1]), primal_value(g, x[2]), runs));
    add_adjoint(g, x[0], FORMULA(g, "if(y, x, 0)", sum, runs));
}

void build_reverse_block(Gradient *g, Section *section, IrValue runs) {
    for (size_t i = section->inner.count; i--;) build_reverse(g, section->inner.items[i], runs);
    IrBlock end = begin_if(g, runs);
    reverse_edges(g, section);
    for (IrValue value = llvm.GetBasicBlockTerminator(section->node->block); value;
         value = llvm.GetPreviousInstruction(value)) {
        Primal *primal = primal_of(g, value);
        take_position(g, value);
        if (primal->is_reversed)
            add_adjoint(g, written_value(value),
                        take_from_shadow(g, primal, adjoint_type(g->job, accessed_type(value))));
        if (primal->is_active && !primal->sync) reverse_instruction(g, primal);
    }
    add_alike(g);
    end_if(g, end);
    if (section->sync) reverse_sync(g, section->sync, runs);
}

void build_reverse(Gradient *g, Section *section, IrValue runs) {
    if (!(section->holds & HOLDS_REVERSE)) return;
    runs = enters_section(g, section, runs);
    IrBlock end = is_flat(g, section->holds) ? NULL : begin_if(g, runs);
    if (end) runs = NULL;
    for (size_t i = section->after.count; i--;) build_reverse(g, section->after.items[i], runs);
    if (section->body_holds & HOLDS_REVERSE)
        (is_header(section) ? build_reverse_loop : build_reverse_block)(g, section, runs);
    end_if(g, end);
}
