; gpujit's device runtime. It is linked into kernels on the GPU and on the CPU, so it has no inline
; assembly and uses only what both back ends provide.
;
; src/ir/runtime_objects.ll continues it. Blank lines divide both into pieces. Each piece defines
; one name, and a compilation parses only the pieces that its module reaches.

; The layouts of Record and Channel in src/program/program.h.
%gj.Record = type { i32, i32, i32, i32, [3 x i32], [3 x i32], i64, [32 x i64], [2048 x i8], i32 }

%gj.Channel = type { i32, i32, i32, i32, ptr, i64 }

; ---- What kernels call

; Records an exception with a message. The thread goes on until it signals.
define void @gpu_report_exception(ptr %message) {
  %site = call i32 @gj.site(i32 2) ; SITE_THROW
  call void @gj.report(i32 %site, i64 0, ptr %message, ptr null, ptr null)
  ret void
}

; Records that an allocation failed. The thread goes on until it signals.
define void @gpu_report_oom(i64 %bytes) {
  %site = call i32 @gj.site(i32 4) ; SITE_NO_HEAP
  call void @gj.report(i32 %site, i64 %bytes, ptr null, ptr null, ptr null)
  ret void
}

; Ends the thread with an exception. The first record wins, so an earlier report is kept.
define void @gpu_signal_exception() {
  call void @gpu_report_exception(ptr null)
  call void @gj.exit()
  unreachable
}

; Ends the thread with a message that the host formats. The arguments are packed as for vprintf; a
; bit of `strings` marks each eight-byte word that points to a text, which must be copied now.
define void @gj_throw(ptr %format, ptr %arguments, i32 %bytes, i64 %strings) {
  %site = call i32 @gj.site(i32 6) ; SITE_FORMATTED
  call void @gj.report_formatted(i32 %site, ptr %format, ptr %arguments, i32 %bytes, i64 %strings)
  call void @gj.exit()
  unreachable
}

; The same, with GJ_FAULT_BOUNDS.
define void @gj_throw_bounds(ptr %format, ptr %arguments, i32 %bytes, i64 %strings) {
  %site = call i32 @gj.site(i32 14) ; SITE_OUTSIDE
  call void @gj.report_formatted(i32 %site, ptr %format, ptr %arguments, i32 %bytes, i64 %strings)
  call void @gj.exit()
  unreachable
}

; The value itself. A gradient takes it for a constant.
define double @gj_detach(double %x) {
  ret double %x
}

define float @gj_detachf(float %x) {
  ret float %x
}

; One thread of each block brings a share, and together those flip the counter's top bit. Any other
; brings 0. Returns whether a thread has failed, since its block may then never come.
define i32 @gj_wait_for_grid(i32 %share) {
entry:
  %channel = call ptr @gj.channel()
  %counter = getelementptr %gj.Channel, ptr %channel, i32 0, i32 1
  %waits = icmp ne i32 %share, 0
  br i1 %waits, label %arrive, label %done
arrive:
  call void @llvm.nvvm.membar.gl()
  %first = atomicrmw add ptr %counter, i32 %share syncscope("device") monotonic, !gj.grid !{}
  br label %wait
wait:
  %now = load volatile i32, ptr %counter
  %claimed = load volatile i32, ptr %channel
  %change = xor i32 %now, %first
  %is_unflipped = icmp sge i32 %change, 0
  %is_sound = icmp eq i32 %claimed, 0
  %goes_on = and i1 %is_unflipped, %is_sound
  br i1 %goes_on, label %wait, label %leave
leave:
  call void @llvm.nvvm.membar.gl()
  br label %done
done:
  %failed = load volatile i32, ptr %channel
  ret i32 %failed
}

; Like malloc, but throws when the heap is empty.
define ptr @gpu_malloc(i64 %bytes) {
  %memory = call ptr @malloc(i64 %bytes)
  %null = icmp eq ptr %memory, null
  %wanted = icmp ne i64 %bytes, 0
  %failed = and i1 %null, %wanted
  br i1 %failed, label %throw, label %done
throw:
  call void @gpu_report_oom(i64 %bytes)
  call void @gj.exit()
  unreachable
done:
  ret ptr %memory
}

; What assert expands to in CUDA. The driver's own version would destroy the context.
define void @__assertfail(ptr %condition, ptr %file, i32 %line, ptr %function, i64 %char_size) {
  call void @__assert_fail(ptr %condition, ptr %file, i32 %line, ptr %function)
  unreachable
}

; What assert expands to with glibc's header.
define void @__assert_fail(ptr %condition, ptr %file, i32 %line, ptr %function) {
  %site = call i32 @gj.site(i32 3) ; SITE_ASSERT
  %value = zext i32 %line to i64
  call void @gj.report(i32 %site, i64 %value, ptr %condition, ptr %file, ptr %function)
  call void @gj.exit()
  unreachable
}

; Stands in for llvm.trap, since a real trap destroys the context.
define void @gj.trap() {
  %site = call i32 @gj.site(i32 1) ; SITE_TRAP
  call void @gj.report(i32 %site, i64 0, ptr null, ptr null, ptr null)
  call void @gj.exit()
  unreachable
}

; Stands in for a write to constant memory, or an atomic on a local variable.
define void @gj.forbid(i64 %tag) {
  %site = call i32 @gj.site(i32 7) ; SITE_FORBIDDEN
  call void @gj.report(i32 %site, i64 %tag, ptr null, ptr null, ptr null)
  call void @gj.exit()
  unreachable
}

; Reads a string as printf will, with checks. A negative limit is none.
define void @gj.read_text(ptr %text, i32 %limit) {
entry:
  %absent = icmp eq ptr %text, null
  %most = sext i32 %limit to i64
  br i1 %absent, label %done, label %test
test:
  %index = phi i64 [ 0, %entry ], [ %next, %read ]
  %more = icmp ult i64 %index, %most
  br i1 %more, label %read, label %done
read:
  %at = getelementptr i8, ptr %text, i64 %index
  call void @gj.access(ptr %at, i64 1, i32 1, i32 8) ; SITE_READ
  %char = load i8, ptr %at
  %next = add i64 %index, 1
  %ended = icmp eq i8 %char, 0
  br i1 %ended, label %done, label %test
done:
  ret void
}

; Stands in for llvm.minimum, which PTX lacks for double: NaN wins, and -0 is below +0.
define double @gj.minimum(double %x, double %y) {
  %x_bits = bitcast double %x to i64
  %y_bits = bitcast double %y to i64
  %either_sign = or i64 %x_bits, %y_bits
  %tied = bitcast i64 %either_sign to double
  %less = fcmp olt double %x, %y
  %smaller = select i1 %less, double %x, double %y
  %equal = fcmp oeq double %x, %y
  %ordered = select i1 %equal, double %tied, double %smaller
  %has_nan = fcmp uno double %x, %y
  %result = select i1 %has_nan, double 0x7FF8000000000000, double %ordered
  ret double %result
}

define double @gj.maximum(double %x, double %y) {
  %minus_x = fneg double %x
  %minus_y = fneg double %y
  %minimum = call double @gj.minimum(double %minus_x, double %minus_y)
  %result = fneg double %minimum
  ret double %result
}

; ---- Loops that may not end

define void @gj.poll(i32 %site, i32 %rounds, i1 %waits) noinline nomerge {
  %leaves = call i1 @gj.must_leave(i32 %rounds, i1 %waits)
  br i1 %leaves, label %leave, label %done
leave:
  call void @gj.fail(i32 %site, i64 0, i64 0, i64 0, i64 0, i64 0)
  call void @gj.exit()
  unreachable
done:
  ret void
}

; A thread leaves after gj_stop. One that waits for others also leaves once its launch has failed,
; or after long patience if an earlier one has: a thread may have ended with a lock held. If these
; accesses were in the loop itself, the assembler would let its warps part in every round.
define i1 @gj.must_leave(i32 %rounds, i1 %waits) noinline {
entry:
  %channel = call ptr @gj.channel()
  %launch = call i32 @gj.launch()
  %copy = getelementptr %gj.Channel, ptr %channel, i32 0, i32 2
  %copied_at = getelementptr %gj.Channel, ptr %channel, i32 0, i32 5
  %is_old = call i1 @gj.is_overdue(ptr %copied_at)
  br i1 %is_old, label %refresh, label %look
refresh:
  %record = call ptr @gj.record(ptr %channel)
  %original = getelementptr %gj.Record, ptr %record, i32 0, i32 9
  %latest = call i32 @gj.peek(ptr %original)
  %is_news = call i1 @gj.is_stopped(i32 %latest)
  br i1 %is_news, label %relay, label %look
relay:
  store atomic i32 %latest, ptr %copy monotonic, align 4
  br label %look
look:
  %last_stopped = call i32 @gj.peek(ptr %copy)
  %is_stopped = call i1 @gj.is_stopped(i32 %last_stopped)
  %failure = getelementptr %gj.Channel, ptr %channel, i32 0, i32 3
  %last_failed = call i32 @gj.peek(ptr %failure)
  %is_own = icmp eq i32 %last_failed, %launch
  %is_any = icmp ne i32 %last_failed, 0
  %is_long = icmp ugt i32 %rounds, 262144
  %gives_up = and i1 %is_any, %is_long
  %is_in_vain = or i1 %is_own, %gives_up
  %is_freed = and i1 %waits, %is_in_vain
  %result = or i1 %is_stopped, %is_freed
  ret i1 %result
}

define i1 @gj.is_stopped(i32 %last_stopped) {
  %launch = call i32 @gj.launch()
  %lead = sub i32 %last_stopped, %launch
  %is_later = icmp sge i32 %lead, 0
  %is_set = icmp ne i32 %last_stopped, 0
  %result = and i1 %is_later, %is_set
  ret i1 %result
}

define i32 @gj.launch() {
  %word = call i64 @gj.kernel()
  %high = lshr i64 %word, 32
  %number = trunc i64 %high to i32
  %odd = or i32 %number, 1
  ret i32 %odd
}

define i32 @gj.peek(ptr %address) {
  %value = load atomic i32, ptr %address monotonic, align 4
  ret i32 %value
}

; ---- Writing the record

define void @gj.report(i32 %site, i64 %value, ptr %first, ptr %second, ptr %third) noinline cold {
  %record = call ptr @gj.claim()
  %lost = icmp eq ptr %record, null
  br i1 %lost, label %done, label %write
write:
  %values = getelementptr %gj.Record, ptr %record, i32 0, i32 7
  store i64 %value, ptr %values
  %after_first = call i32 @gj.copy_text(ptr %record, i32 0, ptr %first)
  %after_second = call i32 @gj.copy_text(ptr %record, i32 %after_first, ptr %second)
  %text_bytes = call i32 @gj.copy_text(ptr %record, i32 %after_second, ptr %third)
  call void @gj.publish(ptr %record, i32 %site, i32 %text_bytes)
  br label %done
done:
  ret void
}

define void @gj.report_formatted(i32 %site, ptr %format, ptr %arguments, i32 %bytes, i64 %strings) noinline cold {
entry:
  %record = call ptr @gj.claim()
  %lost = icmp eq ptr %record, null
  br i1 %lost, label %done, label %start
start:
  %after_format = call i32 @gj.copy_text(ptr %record, i32 0, ptr %format)
  br label %test
test:
  %index = phi i32 [ 0, %start ], [ %next, %advance ]
  %marks = phi i64 [ %strings, %start ], [ %later_marks, %advance ]
  %text_bytes = phi i32 [ %after_format, %start ], [ %longer, %advance ]
  %offset = shl i32 %index, 3
  %more = icmp ult i32 %offset, %bytes
  %has_room = icmp ult i32 %index, 32
  %go_on = and i1 %more, %has_room
  br i1 %go_on, label %copy, label %publish
copy:
  %from = getelementptr i64, ptr %arguments, i32 %index
  %word = load i64, ptr %from, align 4
  %to = getelementptr %gj.Record, ptr %record, i32 0, i32 7, i32 %index
  store i64 %word, ptr %to
  %is_text = trunc i64 %marks to i1
  br i1 %is_text, label %text, label %advance
text:
  %pointer = inttoptr i64 %word to ptr
  %after_text = call i32 @gj.copy_text(ptr %record, i32 %text_bytes, ptr %pointer)
  br label %advance
advance:
  %longer = phi i32 [ %text_bytes, %copy ], [ %after_text, %text ]
  %next = add i32 %index, 1
  %later_marks = lshr i64 %marks, 1
  br label %test
publish:
  call void @gj.publish(ptr %record, i32 %site, i32 %text_bytes)
  br label %done
done:
  ret void
}

; Reports a failed check. Its values are those that its SiteKind lists.
define void @gj.fail(i32 %site, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  %record = call ptr @gj.claim()
  %lost = icmp eq ptr %record, null
  br i1 %lost, label %done, label %write
write:
  %values = getelementptr %gj.Record, ptr %record, i32 0, i32 7
  %with_a = insertvalue [5 x i64] undef, i64 %a, 0
  %with_b = insertvalue [5 x i64] %with_a, i64 %b, 1
  %with_c = insertvalue [5 x i64] %with_b, i64 %c, 2
  %with_d = insertvalue [5 x i64] %with_c, i64 %d, 3
  %all = insertvalue [5 x i64] %with_d, i64 %e, 4
  store [5 x i64] %all, ptr %values
  call void @gj.publish(ptr %record, i32 %site, i32 0)
  br label %done
done:
  ret void
}

define void @gj.fail_apart(i32 %site, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) noinline cold {
  call void @gj.fail(i32 %site, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e)
  ret void
}

; A check whose branch is made after optimising; see src/ir/check/branches.c.
define void @gj.require(i1 %ok, i32 %site, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) noinline {
  br i1 %ok, label %done, label %fail
fail:
  call void @gj.fail(i32 %site, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e)
  call void @gj.exit()
  unreachable
done:
  ret void
}

; Gives the stream's record to the first thread that asks, and null to all others.
define ptr @gj.claim() {
  %channel = call ptr @gj.channel()
  %launch = call i32 @gj.launch()
  %last_failed = getelementptr %gj.Channel, ptr %channel, i32 0, i32 3
  store atomic i32 %launch, ptr %last_failed monotonic, align 4
  %swap = cmpxchg ptr %channel, i32 0, i32 1 syncscope("device") monotonic monotonic
  %won = extractvalue { i32, i1 } %swap, 1
  %record = call ptr @gj.record(ptr %channel)
  %result = select i1 %won, ptr %record, ptr null
  ret ptr %result
}

; Appends a string and its NUL to the record's texts, cutting it to fit. Null counts as empty.
; Returns the new length.
define i32 @gj.copy_text(ptr %record, i32 %start, ptr %text) {
entry:
  %absent = icmp eq ptr %text, null
  br i1 %absent, label %finish, label %read
read:
  %at = phi i32 [ %start, %entry ], [ %next, %write ]
  %from = phi ptr [ %text, %entry ], [ %rest, %write ]
  %char = load i8, ptr %from
  %ended = icmp eq i8 %char, 0
  %full = icmp uge i32 %at, 2000 ; the rest is for the NULs of further texts
  %stop = or i1 %ended, %full
  br i1 %stop, label %finish, label %write
write:
  %to = getelementptr %gj.Record, ptr %record, i32 0, i32 8, i32 %at
  store i8 %char, ptr %to
  %next = add i32 %at, 1
  %rest = getelementptr i8, ptr %from, i32 1
  br label %read
finish:
  %end = phi i32 [ %start, %entry ], [ %at, %read ]
  %last = getelementptr %gj.Record, ptr %record, i32 0, i32 8, i32 %end
  store i8 0, ptr %last
  %length = add i32 %end, 1
  ret i32 %length
}

; Adds who failed and where, then raises the flag that the host looks at.
define void @gj.publish(ptr %record, i32 %site, i32 %text_bytes) {
  %kernel = call i64 @gj.kernel()
  %number = trunc i64 %kernel to i32
  call void @gj.set_word(ptr %record, i32 1, i32 %number)
  call void @gj.set_word(ptr %record, i32 2, i32 %site)
  call void @gj.set_word(ptr %record, i32 3, i32 %text_bytes)
  %block_x = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  call void @gj.set_word(ptr %record, i32 4, i32 %block_x)
  %block_y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  call void @gj.set_word(ptr %record, i32 5, i32 %block_y)
  %block_z = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()
  call void @gj.set_word(ptr %record, i32 6, i32 %block_z)
  %thread_x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  call void @gj.set_word(ptr %record, i32 7, i32 %thread_x)
  %thread_y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  call void @gj.set_word(ptr %record, i32 8, i32 %thread_y)
  %thread_z = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  call void @gj.set_word(ptr %record, i32 9, i32 %thread_z)
  %trail = call i64 @gj.trail()
  %field = getelementptr %gj.Record, ptr %record, i32 0, i32 6
  store i64 %trail, ptr %field
  call void @llvm.nvvm.membar.sys()
  store atomic i32 1, ptr %record monotonic, align 4
  ret void
}

define void @gj.set_word(ptr %record, i32 %index, i32 %value) {
  %word = getelementptr i32, ptr %record, i32 %index
  store i32 %value, ptr %word
  ret void
}

; ---- Filled in by the compiler, after inlining

; The number of the source position at which this call ended up. The argument is a SiteKind.
declare i32 @gj.site(i32)

; A mark; see src/ir/check/check.h.
declare void @gj.access(ptr, i64, i32, i32)

; Hidden parameters: the stream's channel, the numbers of the kernel and the launch, and the calls
; that led here.
declare ptr @gj.channel()

declare i64 @gj.kernel()

declare i64 @gj.trail()

; ---- Provided by each back end, along with free and vprintf

; Ends the calling thread. The others go on, and no barrier waits for it.
declare void @gj.exit() noreturn

; The channel's. A device that cannot follow a pointer from memory keeps the two together.
declare ptr @gj.record(ptr)

; Whether it is time to read the host's memory again. It keeps the last time at this address.
declare i1 @gj.is_overdue(ptr)

declare ptr @malloc(i64)

declare void @llvm.nvvm.membar.gl()

declare void @llvm.nvvm.membar.sys()

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

declare i32 @llvm.nvvm.read.ptx.sreg.tid.y()

declare i32 @llvm.nvvm.read.ptx.sreg.tid.z()
