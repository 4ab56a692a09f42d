; What the CPU has in place of a GPU's instructions and libraries. The form is that of
; runtime_ptx.ll. A function gj.nvvm.NAME stands in for llvm.nvvm.NAME, and gj.host.NAME is C code
; in src/device/cpu/run/helpers.c.

; ---- Warps and counting barriers

; The layout of Meeting in src/device/cpu/worker.h.
%gj.Meeting = type { i64, i64, i32, i32, i32, i32, i32, i32 }

; Posts what this thread brings, waits for the scheduler, and returns the result.
define i64 @gj.meet(i32 %kind, i32 %mask, i64 %value, i32 %lane, i32 %clamp) {
  %site = call i32 @gj.site(i32 5) ; SITE_STUCK
  %before = call ptr @gj.meeting()
  store i64 %value, ptr %before
  call void @gj.post(ptr %before, i32 0, i32 %kind)
  call void @gj.post(ptr %before, i32 1, i32 %mask)
  call void @gj.post(ptr %before, i32 2, i32 %lane)
  call void @gj.post(ptr %before, i32 3, i32 %clamp)
  call void @gj.post(ptr %before, i32 4, i32 %site)
  call void @gj.yield(i32 4) ; THREAD_IN_MEETING
  %after = call ptr @gj.meeting()
  %result_field = getelementptr %gj.Meeting, ptr %after, i32 0, i32 1
  %result = load i64, ptr %result_field
  %failed_field = getelementptr %gj.Meeting, ptr %after, i32 0, i32 7
  %failed = load i32, ptr %failed_field
  %completed = icmp eq i32 %failed, 0
  br i1 %completed, label %done, label %throw
throw:
  call void @gj.report(i32 %site, i64 %result, ptr null, ptr null, ptr null)
  call void @gj.exit()
  unreachable
done:
  ret i64 %result
}

define void @gj.post(ptr %meeting, i32 %index, i32 %value) {
  %words = getelementptr %gj.Meeting, ptr %meeting, i32 0, i32 2
  %word = getelementptr i32, ptr %words, i32 %index
  store i32 %value, ptr %word
  ret void
}

; ---- Special registers

define i32 @gj.nvvm.read.ptx.sreg.warpsize() {
  ret i32 32
}

define i32 @gj.nvvm.read.ptx.sreg.laneid() {
  %thread = call i32 @gj.read(i32 3) ; WORD_THREAD
  %lane = and i32 %thread, 31
  ret i32 %lane
}

define i32 @gj.nvvm.read.ptx.sreg.warpid() {
  %thread = call i32 @gj.read(i32 3)
  %warp = lshr i32 %thread, 5
  ret i32 %warp
}

define i32 @gj.nvvm.read.ptx.sreg.lanemask.eq() {
  %lane = call i32 @gj.nvvm.read.ptx.sreg.laneid()
  %mask = shl i32 1, %lane
  ret i32 %mask
}

define i32 @gj.nvvm.read.ptx.sreg.lanemask.ge() {
  %lane = call i32 @gj.nvvm.read.ptx.sreg.laneid()
  %mask = shl i32 -1, %lane
  ret i32 %mask
}

define i32 @gj.nvvm.read.ptx.sreg.lanemask.gt() {
  %lane = call i32 @gj.nvvm.read.ptx.sreg.laneid()
  %mask = shl i32 -2, %lane
  ret i32 %mask
}

define i32 @gj.nvvm.read.ptx.sreg.lanemask.lt() {
  %others = call i32 @gj.nvvm.read.ptx.sreg.lanemask.ge()
  %mask = xor i32 %others, -1
  ret i32 %mask
}

define i32 @gj.nvvm.read.ptx.sreg.lanemask.le() {
  %others = call i32 @gj.nvvm.read.ptx.sreg.lanemask.gt()
  %mask = xor i32 %others, -1
  ret i32 %mask
}

define i32 @gj.dynamic_shared_bytes() {
  %bytes = call i32 @gj.read(i32 13) ; WORD_DYNAMIC_SHARED
  ret i32 %bytes
}

; ---- The C library

define ptr @malloc(i64 %bytes) {
  %heap = call ptr @gj.heap()
  %memory = call ptr @gj.host.malloc(ptr %heap, i64 %bytes)
  ret ptr %memory
}

define void @free(ptr %memory) {
  %heap = call ptr @gj.heap()
  call void @gj.host.free(ptr %heap, ptr %memory)
  ret void
}

define i32 @vprintf(ptr %format, ptr %arguments) {
  %count = call i32 @gj.host.vprintf(ptr %format, ptr %arguments)
  ret i32 %count
}

; ---- Lookups and loops

define i1 @gj.use_host_memory(ptr %channel, i64 %kernel, i32 %site, i64 %address, i64 %bytes, i1 %writes) {
  %worker = call ptr @gj.worker()
  %number = trunc i64 %kernel to i32
  %flag = zext i1 %writes to i32
  %answer = call i32 @gj.host.use_memory(ptr %worker, ptr %channel, i32 %number, i32 %site, i64 %address, i64 %bytes, i32 %flag)
  %passes = icmp ne i32 %answer, 0
  ret i1 %passes
}

define ptr @gj.record(ptr %channel) {
  %field = getelementptr i8, ptr %channel, i64 16
  %record = load ptr, ptr %field
  ret ptr %record
}

define i1 @gj.is_overdue(ptr %last) {
  ret i1 true
}

; ---- Textures

define ptr @gj.texture(i64 %handle) {
  %texture = call ptr @gj.host.find_texture(i64 %handle)
  %is_unknown = icmp eq ptr %texture, null
  br i1 %is_unknown, label %throw, label %done
throw:
  %site = call i32 @gj.site(i32 15) ; SITE_NO_TEXTURE
  call void @gj.report(i32 %site, i64 %handle, ptr null, ptr null, ptr null)
  call void @gj.exit()
  unreachable
done:
  ret ptr %texture
}

; ---- Atomics

; Its loop waits for nobody, so it needs no pause.
define float @gj.add_flushing(ptr %address, float %value) {
entry:
  %addend = call float @gj.flush(float %value)
  %first = load atomic i32, ptr %address monotonic, align 4, !gj.retries !{}
  br label %try
try:
  %old_bits = phi i32 [ %first, %entry ], [ %seen, %try ]
  %old = bitcast i32 %old_bits to float
  %augend = call float @gj.flush(float %old)
  %exact = fadd float %augend, %addend
  %sum = call float @gj.flush(float %exact)
  %sum_bits = bitcast float %sum to i32
  %swap = cmpxchg ptr %address, i32 %old_bits, i32 %sum_bits seq_cst seq_cst, !gj.retries !{}
  %seen = extractvalue { i32, i1 } %swap, 0
  %won = extractvalue { i32, i1 } %swap, 1
  br i1 %won, label %done, label %try
done:
  ret float %old
}

define float @gj.flush(float %x) {
  %bits = bitcast float %x to i32
  %exponent = and i32 %bits, 2139095040
  %is_tiny = icmp eq i32 %exponent, 0
  %sign = and i32 %bits, -2147483648
  %kept = select i1 %is_tiny, i32 %sign, i32 %bits
  %result = bitcast i32 %kept to float
  ret float %result
}

; ---- Maths that is common in inner loops, where a call would keep threads from being vectorised

define float @__nv_rsqrtf(float %x) {
  %root = call float @llvm.sqrt.f32(float %x)
  %result = fdiv float 1.0, %root
  ret float %result
}

; A GPU multiplies by the reciprocal, which for a huge divisor is flushed to zero.
define float @__nv_fast_fdividef(float %x, float %y) {
  %size = call float @llvm.fabs.f32(float %y)
  %is_huge = fcmp ogt float %size, 0x47D0000000000000
  %infinity = call float @llvm.copysign.f32(float 0x7FF0000000000000, float %y)
  %divisor = select i1 %is_huge, float %infinity, float %y
  %result = fdiv float %x, %divisor
  ret float %result
}

define float @__nv_saturatef(float %x) {
  %positive = fcmp ogt float %x, 0.0
  %from_zero = select i1 %positive, float %x, float 0.0
  %small = fcmp olt float %from_zero, 1.0
  %result = select i1 %small, float %from_zero, float 1.0
  ret float %result
}

define i32 @__nv_mul24(i32 %x, i32 %y) {
  %x_high = shl i32 %x, 8
  %y_high = shl i32 %y, 8
  %x_low = ashr i32 %x_high, 8
  %y_low = ashr i32 %y_high, 8
  %product = mul i32 %x_low, %y_low
  ret i32 %product
}

define i32 @__nv_umul24(i32 %x, i32 %y) {
  %x_low = and i32 %x, 16777215
  %y_low = and i32 %y, 16777215
  %product = mul i32 %x_low, %y_low
  ret i32 %product
}

define zeroext i16 @__nv_float2half_rn(float %x) {
  %half = fptrunc float %x to half
  %bits = bitcast half %half to i16
  ret i16 %bits
}

define float @__nv_half2float(i16 zeroext %bits) {
  %half = bitcast i16 %bits to half
  %result = fpext half %half to float
  ret float %result
}

; ---- Provided elsewhere

declare float @llvm.sqrt.f32(float)

declare float @llvm.fabs.f32(float)

declare float @llvm.copysign.f32(float, float)

declare i32 @gj.site(i32)

declare void @gj.report(i32, i64, ptr, ptr, ptr)

declare void @gj.exit() noreturn

declare void @gj.yield(i32) convergent nounwind

declare i32 @gj.read(i32)

declare ptr @gj.meeting()

declare ptr @gj.heap()

declare ptr @gj.worker()

declare i32 @gj.host.use_memory(ptr, ptr, i32, i32, i64, i64, i32)

declare ptr @gj.host.malloc(ptr, i64)

declare void @gj.host.free(ptr, ptr)

declare i32 @gj.host.vprintf(ptr, ptr)

declare ptr @gj.host.find_texture(i64) nounwind readnone willreturn
