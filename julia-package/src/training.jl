"""
    fit(model, optimizer, provider; n_epoch=10, eval_data=nothing, eval_metric=nothing,
        initializer=UniformInitializer(0.01), verbosity=1)

Train `model`, whose network must end in a loss such as `SoftmaxOutput`, and return it. Weights
that it already has are kept, and `initializer` draws the others. The optimizer starts afresh.

Each epoch logs `eval_metric` for the training data and for the provider `eval_data`, unless
`verbosity` is 0. It compares the first output with the first label. By default it is `MSE()` if
they are of one size, and otherwise `Accuracy()`.
"""
function fit(
    model::FeedForward,
    optimizer::AbstractOptimizer,
    provider::ArrayDataProvider;
    n_epoch::Integer=10,
    eval_data::Union{ArrayDataProvider,Nothing}=nothing,
    eval_metric::Union{AbstractEvalMetric,Nothing}=nothing,
    initializer::AbstractInitializer=UniformInitializer(0.01),
    verbosity::Integer=1,
)
    @nospecialize
    n_epoch >= 0 || throw(ArgumentError("n_epoch is $n_epoch, and cannot be negative"))
    check_labels(model, provider, eval_data, eval_metric)
    feeds = feeds_for(model, [provider.data; provider.labels], provider.batch_size, model.ctx)
    arrays = prepare_parameters!(model, arrays_of(feeds), initializer)
    model.labels = names_of(provider.labels)
    weights = trainables(model, optimizer)
    gradients = NamedArrays(name => each.gradient for (name, each) in weights)
    with_executor(model.arch, model.ctx, arrays, gradients) do executor
        metric = isnothing(eval_metric) ? default_metric(executor, provider) : eval_metric
        if isnothing(metric) && !isnothing(eval_data)
            throw(ArgumentError("eval_data needs labels that a metric can compare with the output"))
        end
        training = Training(executor, provider, feeds, collect(values(weights)), optimizer, metric)
        for epoch in 1:n_epoch
            seconds = @elapsed score = train_epoch!(training, epoch)
            verbosity > 0 || continue
            scores = describe_scores(metric, score, model, eval_data)
            @info "Epoch $epoch of $n_epoch took $(round(seconds; digits=2)) s$scores"
        end
    end
    return model
end

"What stays the same from one epoch to the next."
struct Training
    executor::Executor
    provider::ArrayDataProvider
    feeds::Vector{Feed}
    weights::Vector{Trainable}
    optimizer::AbstractOptimizer
    metric::Union{AbstractEvalMetric,Nothing}
end

"Pass over the samples once, and return their mean score."
function train_epoch!(training::Training, epoch::Integer)
    (; executor, provider, feeds, weights, optimizer, metric) = training
    epoch_batches = batches(provider; provider.shuffle)
    step = (epoch - 1) * length(epoch_batches)
    score = 0.0
    for batch in epoch_batches
        feed!(feeds, batch)
        forward!(executor; is_training=true)
        backward!(executor)
        step += 1
        for each in weights
            update!(optimizer, each, step, provider.batch_size)
        end
        score += batch_total(metric, executor, provider, batch)
    end
    # BatchNorm updates its states without telling the engine, so a reader would not wait for them.
    waitall()
    return score / provider.sample_count
end

function check_labels(model::FeedForward, provider::ArrayDataProvider, eval_data, eval_metric)
    given = names_of([provider.data; provider.labels])
    for name in list_arguments(model.arch)
        # It would be trained, as if it were a weight.
        if (name == :data || endswith(string(name), "label")) && !(name in given)
            throw(ArgumentError(
                "the network reads `$name`, and the provider has only: $(join(given, ", "))",
            ))
        end
    end
    if isempty(provider.labels) && !isnothing(eval_metric)
        throw(ArgumentError("eval_metric needs labels, and the provider has none"))
    end
    if !isnothing(eval_data) && names_of([eval_data.data; eval_data.labels]) != given
        throw(ArgumentError("eval_data must have the provider's arrays: $(join(given, ", "))"))
    end
end

"Give the model its own copy of every weight and state. Return them, together with `inputs`."
function prepare_parameters!(model::FeedForward, inputs::NamedArrays, initializer)
    names = list_arrays(model.arch)
    if !allunique(names)
        repeated = first(name for name in names if count(==(name), names) > 1)
        throw(ArgumentError("the network has two arrays called `$repeated`. Rename a layer."))
    end
    arrays = NamedArrays(name => copy(x, model.ctx) for (name, x) in parameters(model))
    merge!(arrays, inputs)
    new_names = setdiff(names, keys(arrays))
    complete!(arrays, model.arch, model.ctx)
    hints = attribute_values(model.arch, "__init__")
    for name in new_names
        initialize!(arrays[name], name, get(hints, name, ""), initializer)
    end
    named(names) = NamedArrays(name => arrays[name] for name in names if !haskey(inputs, name))
    model.arg_params = named(list_arguments(model.arch))
    model.aux_params = named(list_auxiliary_states(model.arch))
    return arrays
end

function trainables(model::FeedForward, optimizer::AbstractOptimizer)
    η_factors = attribute_values(model.arch, "__lr_mult__")
    λ_factors = attribute_values(model.arch, "__wd_mult__")
    weights = Dict{Symbol,Trainable}()
    for (name, weight) in model.arg_params
        new_zeros() = filled(0, eltype(weight), weight.dims, model.ctx)
        states = NDArray[new_zeros() for _ in 1:state_count(optimizer)]
        η_factor = parse(Float64, get(η_factors, name, "1"))
        λ_factor = parse(Float64, get(λ_factors, name, "1"))
        weights[name] = Trainable(weight, new_zeros(), states, η_factor, λ_factor)
    end
    return weights
end

"The metric that suits the sizes of the first output and the first label, or `nothing`."
function default_metric(executor::Executor, provider::ArrayDataProvider)
    isempty(provider.labels) && return nothing
    output, label = first(executor.outputs), executor.arrays[first(provider.labels).name]
    last(output.dims) == provider.batch_size || return nothing
    length(output) == length(label) && return MSE()
    return iszero(length(output) % length(label)) ? Accuracy() : nothing
end

"The sum of the scores of a batch on which the executor has run."
function batch_total(metric, executor::Executor, provider::ArrayDataProvider, batch::Batch)::Float64
    isnothing(metric) && return 0
    outputs = convert(Matrix{Float32}, output_columns(first(executor.outputs), batch))
    labels = first(provider.labels).columns[:, batch.indices[1:(batch.count)]]
    return total(metric, outputs, labels)
end

function evaluate(metric, model::FeedForward, provider::ArrayDataProvider)
    score = 0.0
    each_prediction(model, provider) do executor, batch
        score += batch_total(metric, executor, provider, batch)
    end
    return score / provider.sample_count
end

function describe_scores(metric, training::Float64, model::FeedForward, eval_data)
    isnothing(metric) && return ""
    text = ". $(nameof(typeof(metric))): $(round(training; sigdigits=4)) in training"
    isnothing(eval_data) && return text
    return "$text, $(round(evaluate(metric, model, eval_data); sigdigits=4)) in validation"
end
