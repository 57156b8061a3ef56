package httpapi

import "errors"

func (s *server) getMovementsReport(*call) error { return errors.ErrUnsupported }
