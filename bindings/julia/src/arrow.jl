# Tables to and from other packages, through Arrow's C Data and C Device interfaces.

function imported(schema::Ptr, array::Ptr, target::Device, flags::UInt32)::Tabular
    out = Ref(C_NULL)
    check(Raw.ixv_table_from_arrow(task_queue(target), schema, array, flags, out))
    held = adopt_table(out, Node[])
    settle!(held.parts) # the task's stream is the one that waits for its event
    return tabular(held)
end

"""
    IxView.from_arrow(schema::Ptr, array::Ptr)

Take over an `ArrowArray` with no copy: a [`Table`](@ref) if it is a struct, else a
[`Column`](@ref). It is released once the result and all that shares its memory are finalized. The
`ArrowSchema` stays the caller's to release, and so does the array if this throws.
"""
from_arrow(schema::Ptr, array::Ptr)::Tabular = imported(schema, array, cpu(), UInt32(0))

"""
    IxView.from_arrow_device(schema::Ptr, array::Ptr; device = IxView.gpu())

As [`from_arrow`](@ref), for an `ArrowDeviceArray` on `device` or the host. Later work waits for its
event.
"""
from_arrow_device(schema::Ptr, array::Ptr; device::Device = gpu())::Tabular =
    imported(schema, array, device, Raw.IXV_ARROW_DEVICE)

"""
    IxView.from_arrow_stream(stream::Ptr)

Read an `ArrowArrayStream` to its end, and take over its arrays as the [`chunks`](@ref) of one table
or column, with no copy. The stream stays the caller's to release.
"""
function from_arrow_stream(stream::Ptr)::Tabular
    out = Ref(C_NULL)
    check(Raw.ixv_table_from_arrow_stream(stream, out))
    return tabular(adopt_table(out, Node[]))
end

function export_table(held::Held, schema::Ptr, array::Ptr, flags::UInt32)::Nothing
    call(queue) = Raw.ixv_table_to_arrow(queue, held, flags, schema, array)
    return enqueue(call, device(held), "", held.parts)
end

"""
    IxView.to_arrow(table, schema::Ptr, array::Ptr)

Fill in an `ArrowSchema` and an `ArrowArray` for a [`Table`](@ref) or [`Column`](@ref) on the host,
with no copy unless it has several chunks. Either may be `C_NULL`. The caller releases each, and
until then the array keeps its memory alive, Julia's vectors included.
"""
to_arrow(table::Tabular, schema::Ptr, array::Ptr)::Nothing =
    export_table(table.held, schema, array, UInt32(0))

"""
    IxView.to_arrow_device(table, schema::Ptr, array::Ptr)

As [`to_arrow`](@ref), for a table on any device and an `ArrowDeviceArray`. On a GPU its event marks
the work that makes the table.
"""
to_arrow_device(table::Tabular, schema::Ptr, array::Ptr)::Nothing =
    export_table(table.held, schema, array, Raw.IXV_ARROW_DEVICE)

"""
    IxView.to_arrow_stream(table, stream::Ptr)

As [`to_arrow`](@ref), for an `ArrowArrayStream` that has the table's chunks.
"""
function to_arrow_stream(table::Tabular, stream::Ptr)::Nothing
    check_borrowed(table.held.parts)
    return check(Raw.ixv_table_to_arrow_stream(table.held, stream))
end
