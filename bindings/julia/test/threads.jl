# Run by runtime.jl on several threads: tasks that share views while the collector finalizes others.
function stress(device)
    on(A) = IxView.DeviceArray(A, device)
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
