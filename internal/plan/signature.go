package plan

// Takes gives the letter in argumentKinds of a function's argument, and the words
// for it. The letter is '*' where any value will do.
func Takes(function string, argument int) (letter byte, name string) {
	letter = '*'
	if f, ok := functions[function]; ok {
		letter = f.takes[min(argument, len(f.takes)-1)]
	}
	return letter, argumentKinds[letter].name
}

// TakesPredicate tells that a function works through a list with a predicate, as filter does.
func TakesPredicate(function string) bool { return loops[function] != nil }
