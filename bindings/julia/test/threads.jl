# Run by runtime.jl on several threads: tasks that share views while the collector finalizes others.
function stress(device)
    on(A) = IxView.DeviceArray(A; device)
    shared = [ixview(on([1.0, 2.0, 3.0]), [3, 1]) for _ in 1:100]
    tasks = map(1:8) do k
        Threads.@spawn begin
            total, faults = on(zeros(2)), 0
            for (round, v) in enumerate(shared)
                ixview(total, on([1, 2])) .+= v
                try
                    round % 10 == 0 && (ixview(total, [k + 2]) .+= 1)
                    IxView.synchronize()
                catch fault
                    faults += fault.index == k + 2
                end
                round % 50 == k ? GC.gc(false) : yield()
            end
            (Array(total), faults)
        end
    end
    return all(task -> fetch(task) == ([300.0, 100.0], 10), tasks)
end

# Run by callbacks.jl: Julia functions that yield, on tasks that could change threads.
function yielding()
    tasks = map(1:8) do k
        Threads.@spawn begin
            thread, moved = Ref(0), Ref(false)
            x = IxView.for_each!(collect(1:300)) do element
                element == 1 && (thread[] = Threads.threadid())
                element % 100 == k ? GC.gc(false) : yield()
                moved[] |= Threads.threadid() != thread[]
                return fetch(Threads.@spawn sum(ixview([element], [1, 1])))
            end
            failure = try
                IxView.bulk(_ -> (sleep(0.001); throw(k)), 3)
            catch thrown
                thrown
            end
            x == 2:2:600 && failure == k && !moved[] && !current_task().sticky
        end
    end
    entered = Channel{Int}(8)
    for _ in 1:8
        Threads.@spawn IxView.bulk(k -> (put!(entered, k); wait()), 1)
    end
    foreach(_ -> take!(entered), 1:8)
    GC.gc()
    return all(fetch, tasks)
end
