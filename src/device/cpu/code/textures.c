/* Turns the intrinsics for textures and surfaces into calls of run/texture.c, one for each word. */
#include "host.h"

/* As read from a name such as tex.unified.2d.array.v4f32.f32 or sust.b.3d.v2i32.zero. */
typedef struct TexelAccess {
    unsigned dimensions, is_layered;
    uint32_t how;
    enum { SAMPLES, FETCHES, USES_SURFACE } kind;
} TexelAccess;

static bool read_surface_access(const char *rest, TexelAccess *access) {
    const char *vector = strstr(rest, ".v"), *element = strrchr(rest, 'i');
    unsigned bits = element ? (unsigned)strtoul(element + 1, NULL, 10) : 0;
    unsigned bytes = bits / 8 * (vector ? (unsigned)(vector[2] - '0') : 1);
    access->kind = USES_SURFACE;
    access->how |= bytes << TEXEL_DETAIL_SHIFT | (ends_with(rest, ".clamp") ? TEXEL_CLAMPS : 0);
    return (bits == 32 || (bits < 32 && !vector)) && !ends_with(rest, ".trap");
}

static bool read_texel_access(IrValue call, TexelAccess *access) {
    if (!calls_named(call, "llvm.nvvm.")) return false;
    const char *name = name_of(callee_of(call)) + strlen("llvm.nvvm."), *rest = NULL;
    *access = (TexelAccess){0};
    if ((rest = after_prefix(name, "tld4.unified.")) != NULL) {
        access->how = TEXEL_GATHERS | (uint32_t)strcspn("rgba", (char[]){*rest, 0})
                                          << TEXEL_DETAIL_SHIFT;
        rest += strlen("r.");
    } else if ((rest = after_prefix(name, "sust.b.")) != NULL) {
        access->how = TEXEL_WRITES;
    } else {
        rest = after_prefix(name, *name == 't' ? "tex.unified." : "suld.");
    }
    if (!rest || !is_digit(*rest)) return false;
    access->dimensions = (unsigned)(*rest - '0');
    access->is_layered = strstr(rest, ".array.") != NULL;
    if (*name == 's') return read_surface_access(rest, access);
    if (ends_with(rest, ".s32")) access->kind = FETCHES;
    return access->kind == SAMPLES || (access->dimensions == 1 && !access->is_layered);
}

bool is_texel_access(IrValue call) { return read_texel_access(call, &(TexelAccess){0}); }

/* Our textures have one level of detail, so the operands that choose one do not matter. */
static IrValue build_texel_word(Job *job, IrValue call, TexelAccess access, IrValue texture,
                                unsigned word) {
    const IrValue *x = arguments_of(job, call).items + 1 + access.is_layered;
    IrValue none = llvm.ConstNull(llvm.TypeOf(x[0])), how = const_i32(job, access.how | word);
    IrValue layer = access.is_layered ? x[-1] : const_i32(job, 0);
    IrValue y = access.dimensions > 1 ? x[1] : none, z = access.dimensions > 2 ? x[2] : none;
    if (access.kind == USES_SURFACE) {
        IrValue value =
            access.how & TEXEL_WRITES
                ? llvm.BuildIntCast2(job->builder, x[access.dimensions + word], job->i32, false, "")
                : none;
        return build_call(job, "gj.host.surface", job->i32,
                          VALUES(texture, how, x[0], y, access.is_layered ? layer : z, value));
    }
    IrValue result =
        access.kind == FETCHES
            ? build_call(job, "gj.host.fetch", job->i32, VALUES(texture, how, x[0]))
            : build_call(job, "gj.host.sample", job->i32, VALUES(texture, how, x[0], y, z, layer));
    mark_pure(job, callee_of(result)); /* a GPU does not see a kernel's own writes either */
    return result;
}

static IrValue build_texel_access(Job *job, IrValue call, TexelAccess access) {
    IrType type = llvm.TypeOf(call);
    IrValue texture = build_call(job, "gj.texture", job->ptr, VALUES(llvm.GetOperand(call, 0)));
    if (access.how & TEXEL_WRITES) {
        for (unsigned word = 0; 4 * word < access.how >> TEXEL_DETAIL_SHIFT; word++)
            build_texel_word(job, call, access, texture, word);
        return NULL;
    }
    if (kind_of(type) != IR_STRUCT)
        return llvm.BuildIntCast2(job->builder, build_texel_word(job, call, access, texture, 0),
                                  type, false, "");
    IrValue all = llvm.GetUndef(type);
    for (unsigned word = 0; word < llvm.CountStructElementTypes(type); word++) {
        IrValue value =
            llvm.BuildBitCast(job->builder, build_texel_word(job, call, access, texture, word),
                              llvm.StructGetTypeAtIndex(type, word), "");
        all = llvm.BuildInsertValue(job->builder, all, value, word, "");
    }
    return all;
}

void lower_textures(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (call, function) {
        TexelAccess access;
        if (!read_texel_access(call, &access)) continue;
        build_before(job, call);
        replace_instruction(call, build_texel_access(job, call, access));
    }
}
