"""
Scores a model, by a method of `total(metric, outputs, labels)`. Both are matrices with a column
for each sample, and the result is the sum of the samples' scores.
"""
abstract type AbstractEvalMetric end

"""
    Accuracy()

The share of labels that name the class with the highest score. Labels count from 0. A single
output for each label is taken for the probability of class 1.
"""
struct Accuracy <: AbstractEvalMetric end

function total(::Accuracy, outputs::Matrix{Float32}, labels::Matrix{Float32})
    places, count = size(labels)
    scores = reshape(outputs, places, :, count)
    classes = max(2, size(scores, 2))
    correct = 0
    for sample in 1:count, place in 1:places
        label, candidates = labels[place, sample], @view scores[place, :, sample]
        # The library would train on such a label without a word.
        if label >= classes
            throw(ArgumentError(
                "a label is $label, and the network has $classes classes. Labels count from 0.",
            ))
        end
        choice = length(candidates) == 1 ? Int(only(candidates) > 0.5) : argmax(candidates) - 1
        correct += choice == label
    end
    return correct / places
end

"""
    MSE()

The mean of the squared differences between outputs and labels.
"""
struct MSE <: AbstractEvalMetric end

function total(::MSE, outputs::Matrix{Float32}, labels::Matrix{Float32})
    if size(outputs) != size(labels)
        throw(DimensionMismatch(
            "MSE needs a label for each output, and a sample has $(size(outputs, 1)) outputs " *
            "and $(size(labels, 1)) labels",
        ))
    end
    return sum(abs2, outputs - labels) / size(labels, 1)
end
