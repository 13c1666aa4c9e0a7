# The plans that a task's operations run, as text.

function record_plans!(explained::Vector{Queue}, queue::Queue)::Nothing
    check(Raw.ixv_explain_begin(queue))
    push!(explained, queue)
    return nothing
end

function recorded_plans(queue::Queue)::String
    text = Ref{Ptr{UInt8}}()
    check(Raw.ixv_explain_end(queue, text))
    return GC.@preserve queue unsafe_string(text[])
end

"""
    IxView.explain(f) -> String

Call `f()`, and give the plans that this task ran meanwhile, on any device. The text is for people,
and its wording may change in any release.

    print(IxView.explain(() -> ixview(x, i) .+= 1))
"""
function explain(@nospecialize(f))::String
    level, explained, texts = task_level(), Queue[], String[]
    level.explained === nothing ||
        throw(ArgumentError("`explain` cannot be nested: this task is already recording its plans"))
    level.explained = explained
    try
        foreach(queue -> record_plans!(explained, queue), level.queues)
        observing(f)
    finally
        level.explained = nothing
        append!(texts, map(recorded_plans, explained))
    end
    return join(texts)
end
