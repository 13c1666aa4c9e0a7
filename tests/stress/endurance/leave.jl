# Ends with live arrays, queued work, and tasks on other threads in mid-operation.
# Usage: julia --threads 3 leave.jl Array|CuArray

pushfirst!(LOAD_PATH, joinpath(@__DIR__, "../../../bindings/julia/test/stand_in"))
using CUDACore: CUDACore, CuArray
using IxView

# With no GPU the stand-in has host memory. Either way, a finalizer frees it at exit.
IxView.device(::CuArray{T,N,CUDACore.Host}) where {T,N} = IxView.cpu()
on_device(A) = ARGS[1] == "CuArray" ? CuArray(A) : A

const LENGTH = 1 << 20
const INDEX = collect(LENGTH:-1:1)
const ROUNDS = Threads.Atomic{Int}(0)

function work()
    data = on_device(zeros(LENGTH))
    while true
        ixview(data, INDEX) .+= 1.0
        Threads.atomic_add!(ROUNDS, 1)
        yield()
    end
end

tasks = [Threads.@spawn(work()) for _ in 1:2]
while ROUNDS[] < 10
    foreach(task -> istaskdone(task) && wait(task), tasks)
    sleep(0.001)
end

# On a GPU this takes far longer to run than to queue.
total = on_device(zeros(1))
ixview(total, on_device(ones(Int, LENGTH ÷ 4)), ordered = true) .+= 1.0
println("leaving")
