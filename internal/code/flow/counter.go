package flow

func (t *turn) limits() Spin      { return Spin{} }
func (a *analysis) delays() []int { return nil }
