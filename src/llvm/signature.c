/* Function types written as letters, the result first: "fdi" is float (double, i32).
 *
 *   v void   b i1   s i16   i i32   l i64   f float   d double   p ptr
 *   * a pointer in any address space   ? any type   . further arguments */
#include "tools.h"

static IrType letter_type(Job *job, char letter) {
    switch (letter) {
    case 'v': return job->void_type;
    case 'b': return job->i1;
    case 's': return job->i16;
    case 'l': return job->i64;
    case 'f': return job->f32;
    case 'd': return job->f64;
    case 'p':
    case '*': return job->ptr;
    default: return job->i32;
    }
}

static unsigned signature_params(const char *signature) {
    return (unsigned)strcspn(signature + 1, ".");
}

IrType signature_type(Job *job, const char *signature) {
    unsigned count = signature_params(signature);
    IrType *params = NEW(job->arena, IrType, count);
    for (unsigned i = 0; i < count; i++) params[i] = letter_type(job, signature[i + 1]);
    return llvm.FunctionType(letter_type(job, *signature), params, count,
                             ends_with(signature, "."));
}

static bool letter_matches(Job *job, char letter, IrType type) {
    if (letter == '*') return kind_of(type) == IR_POINTER;
    return letter == '?' ? type != job->void_type : type == letter_type(job, letter);
}

bool signature_matches(Job *job, const char *signature, IrType function_type) {
    unsigned count = signature_params(signature);
    if (llvm.CountParamTypes(function_type) != count) return false;
    if ((llvm.IsFunctionVarArg(function_type) != 0) != ends_with(signature, ".")) return false;
    for (unsigned i = 0; i < count; i++)
        if (!letter_matches(job, signature[i + 1], param_type(job, function_type, i))) return false;
    return letter_matches(job, *signature, llvm.GetReturnType(function_type));
}
