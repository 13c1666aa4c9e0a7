# Included by the suite, and by the programs whose exit it tests.

"Queue a write through a bad `index` with no poll after it, as when a GPU has not got that far."
function leave_fault(device, index, stream = IxView.task_stream(device))
    v = ixview(IxView.DeviceArray([0]; device), [index])
    queue = IxView.task_queue(device, stream, "")
    return IxView.check(IxView.Raw.ixv_assign(queue, v.node, IxView.scalar(1), 0))
end
