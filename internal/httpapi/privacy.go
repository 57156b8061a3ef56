package httpapi

import "errors"

func (s *server) exportLearner(*call) error { return errors.ErrUnsupported }

func (s *server) eraseLearner(*call) error { return errors.ErrUnsupported }
