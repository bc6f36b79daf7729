"""What Word and PowerPoint draw alike: colours, shape styles, diagrams and equations."""
