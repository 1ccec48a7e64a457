package lang

// Error is a Text that is an error. To programs it reads in English.
type Error struct{ Text }

func (e Error) Error() string { return e.EN }

// Errorf is T for an error. As an argument of T, the error takes the language of the sentence.
func Errorf(english, spanish string, args ...any) error { return Error{T(english, spanish, args...)} }
