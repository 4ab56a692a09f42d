; What the CPU back end's placeholders become, once it has chosen how a block's threads run.
; The layout is that of Worker in src/device/cpu/worker.h.

%gj.Worker = type { [14 x i32], i32, ptr, ptr, ptr, ptr }

declare ptr @gj.worker()

define i32 @gj.read(i32 %word) {
  %worker = call ptr @gj.worker()
  %field = getelementptr i32, ptr %worker, i32 %word
  %value = load i32, ptr %field
  ret i32 %value
}

; In lockstep, tells the functions that a kernel calls which thread is running.
define void @gj.write(i32 %word, i32 %value) {
  %worker = call ptr @gj.worker()
  %field = getelementptr i32, ptr %worker, i32 %word
  store i32 %value, ptr %field
  ret void
}

define void @gj.set_state(i32 %state) {
  %worker = call ptr @gj.worker()
  %field = getelementptr %gj.Worker, ptr %worker, i32 0, i32 1
  store i32 %state, ptr %field
  ret void
}

; Whether the function that just returned did so because its thread has ended or must wait.
define i1 @gj.has_left() {
  %worker = call ptr @gj.worker()
  %field = getelementptr %gj.Worker, ptr %worker, i32 0, i32 1
  %state = load i32, ptr %field
  %left = icmp ne i32 %state, 0
  ret i1 %left
}

define ptr @gj.shared() {
  %memory = call ptr @gj.load_field(i32 0)
  ret ptr %memory
}

define ptr @gj.frame() {
  %frame = call ptr @gj.load_field(i32 1)
  ret ptr %frame
}

define void @gj.set_frame(ptr %frame) {
  %worker = call ptr @gj.worker()
  %field = getelementptr %gj.Worker, ptr %worker, i32 0, i32 3
  store ptr %frame, ptr %field
  ret void
}

define ptr @gj.meeting() {
  %meeting = call ptr @gj.load_field(i32 2)
  ret ptr %meeting
}

define ptr @gj.heap() {
  %heap = call ptr @gj.load_field(i32 3)
  ret ptr %heap
}

; One of the pointers that end the Worker.
define ptr @gj.load_field(i32 %index) {
  %worker = call ptr @gj.worker()
  %first = getelementptr %gj.Worker, ptr %worker, i32 0, i32 2
  %field = getelementptr ptr, ptr %first, i32 %index
  %pointer = load ptr, ptr %field
  ret ptr %pointer
}
